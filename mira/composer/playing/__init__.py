"""Writing for people who play from the page: grades, pickups, two hands, marks and transposing parts."""
