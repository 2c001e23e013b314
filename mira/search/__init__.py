"""The tree search, as pure logic over records: which take is best, and what to generate next."""
