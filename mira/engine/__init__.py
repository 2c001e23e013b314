"""The one loop that every run goes through. It joins the search, the parts and the journal."""
