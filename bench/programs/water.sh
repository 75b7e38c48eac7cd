#!/bin/sh
# Prepares topol.tpr for GROMACS: 5,832 molecules of water.
set -e
printf '%s\n' '#include "oplsaa.ff/forcefield.itp"' '#include "oplsaa.ff/spce.itp"' '[ system ]' water '[ molecules ]' 'SOL 5832' >topol.top
printf '%s\n' 'dt = 0.001' 'coulombtype = PME' 'gen-vel = yes' >grompp.mdp
gmx genconf -f /usr/share/gromacs/top/spc216.gro -nbox 3 -o conf.gro
gmx grompp
