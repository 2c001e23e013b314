"""A blind listening study, as in the MIRA paper's appendix B and Figure 3."""
