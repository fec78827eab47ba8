"""Barboni, Peyré and Vialard: global convergence of ResNets, seen as RKHS Neural ODEs."""
