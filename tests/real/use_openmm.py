"""Takes a few steps of a small molecular system on OpenMM's OpenCL platform."""

import openmm as mm

system, bonds, others = mm.System(), mm.HarmonicBondForce(), mm.NonbondedForce()
for i in range(40):
    system.addParticle(12)
    others.addParticle(0.1 * (-1) ** i, 0.2, 0.1)
for i in range(0, 40, 2):
    bonds.addBond(i, i + 1, 0.3, 1000)
system.addForce(bonds)
system.addForce(others)
context = mm.Context(system, mm.VerletIntegrator(0.001), mm.Platform.getPlatformByName("OpenCL"))
context.setPositions([mm.Vec3(i % 4 * 0.35, i // 4 % 4 * 0.37, i // 16 * 0.4) for i in range(40)])
context.getIntegrator().step(10)
print(f"{context.getState(getEnergy=True, getPositions=True).getPotentialEnergy()._value:.1f}")
