"""Molecular dynamics in OpenMM: a box of water, with particle mesh Ewald on the CUDA platform.

Each step makes one real transform of the charge grid, and its inverse.
"""

import workload

openmm = workload.require("openmm")
app = workload.require("openmm.app")

BOX_NM, GRID = 6.0, 64


def water_box():
    force_field = app.ForceField("tip3p.xml")
    modeller = app.Modeller(app.Topology(), [])
    modeller.addSolvent(force_field, boxSize=openmm.Vec3(BOX_NM, BOX_NM, BOX_NM))
    system = force_field.createSystem(modeller.topology, nonbondedMethod=app.PME)
    for force in system.getForces():
        if isinstance(force, openmm.NonbondedForce):
            force.setPMEParameters(2.6, GRID, GRID, GRID)
    return system, modeller.positions


def energies(context):
    state = context.getState(getEnergy=True)
    return [energy.value_in_unit(openmm.unit.kilojoule_per_mole)
            for energy in (state.getPotentialEnergy(), state.getKineticEnergy())]


def main():
    rounds = workload.command_line(__doc__, rounds=10000).parse_args().rounds
    try:
        platform = openmm.Platform.getPlatformByName("CUDA")
    except openmm.OpenMMException as error:
        workload.skip(error)
    system, positions = water_box()
    integrator = openmm.VerletIntegrator(0.001)
    context = openmm.Context(system, integrator, platform,
                             {"Precision": "mixed", "DeterministicForces": "true"})
    context.setPositions(positions)
    integrator.step(10)
    energies(context)
    with workload.stopwatch():
        integrator.step(rounds)  # site: exec
        potential, kinetic = energies(context)
    print(f"atoms={system.getNumParticles()} potential={potential:.6f} kinetic={kinetic:.6f}")


if __name__ == "__main__":
    main()
