"""`epcaw compile`"""


def compile_everything() -> None:
    """Compile all of the simulator now, as for a container image, so that no later run waits."""
    from importlib import import_module

    from epcaw_sim.errors import WriteError
    from epcaw_sim.files.folders import cache_folder
    from epcaw_sim.jit.kernels import KERNELS, compile_expected, expect

    import_module("epcaw_sim.teams.building")  # which imports every kernel
    if all(each.can_be_kept for each in KERNELS):
        expect(*(each.purpose for each in KERNELS))
        compile_expected()
    if not all(each.is_kept for each in KERNELS):
        raise WriteError(
            f"{cache_folder()}: compiled code can't be kept here. Name a folder in EPCAW_CACHE."
        )
    print(f"All {len(KERNELS)} parts are compiled, in {cache_folder()}.")
