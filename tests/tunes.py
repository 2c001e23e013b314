"""Public-domain tunes for the tests of themes and arrangements."""

GRACE = """X:1
T:New Britain
C:Trad.
M:3/4
L:1/4
Q:1/4=90
K:G
D|G2 B/G/|B2 A|G2 E|D2 D|G2 B/G/|B2 A|d3-|d2 B|
w:A-ma-zing * grace, how sweet the sound that saved a * wretch like me * I
d2 B/G/|B2 A|G2 E|D2 D|G2 B/G/|B2 A|G3-|G2|]
"""
JOY = """X:1
T:Ode to Joy
M:4/4
L:1/4
K:D
|:FFGA|AGFE|DDEF|F>EE2|FFGA|AGFE|DDEF|E>DD2:|
"""
