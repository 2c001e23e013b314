"""The pages for hearing a run and seeing why a take won. They only read what a run's journal says."""

from pathlib import Path

STATIC = Path(__file__).parent / "static"
"""`index.html` is served at `/`, and the rest under `/static/`."""

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' blob: data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
"""The least that the served page needs. Scores are fetched with the token, and so are shown from `blob:` addresses."""
