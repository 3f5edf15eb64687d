PGEOMETRY V5
NPoints 2 NPrims 0
NPointGroups 0 NPrimGroups 0
NPointAttrib 3 NVertexAttrib 0 NPrimAttrib 0 NAttrib 0
PointAttrib
v 3 vector 0 0 0
name 1 index 2 "big drop" mist
pscale 1 float 1
1 2 3 1 (4 5 6	0	0.25)
7 8 9 1 (0 -1 0	1	0.5)
beginExtra
endExtra
