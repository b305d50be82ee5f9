"""Numba's compiler, less the passes that our code has no use for, and with one pass of LLVM's.

Left to itself, numba optimises each function and turns it into machine code, and then does so
again inside each of its callers. Here that happens once, to a kernel with all that it calls.
"""

from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core import codegen, compiler, typed_passes, untyped_passes
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target

OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.IRLegalization,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)


class _Part(codegen.JITCodeLibrary):
    """One function. LLVM would paste it into its callers, and take four times as long."""

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if not function.is_declaration and "alwaysinline" not in function.attributes:
                function.attributes.add("noinline")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True


class _Whole(_Part):
    """A kernel, with a private copy of each function that it reaches."""

    def finalize(self) -> None:
        module = self._final_module
        own = {each.name for each in _defined(module)}
        for library in _reached(self, {}):
            module.link_in(library._get_module_for_linking(), preserve=True)
        for each in _defined(module):
            if each.name not in own:
                each.linkage = llvm.Linkage.internal
        options = llvm.create_pipeline_tuning_options(speed_level=2)
        options.loop_vectorization, options.loop_unrolling = True, False
        builder = llvm.create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(module, builder)
        self._finalize_final_module()


def _defined(module: Any) -> list[Any]:
    named = (*module.functions, *module.global_variables)
    return [each for each in named if not each.is_declaration]


def _reached(library: Any, found: dict[Any, None]) -> dict[Any, None]:
    """Callers first, since a function that nothing has asked for yet is left out of a link."""
    for callee in library._linking_libraries:
        if callee not in found:
            found[callee] = None
            if isinstance(callee, _Part):
                _reached(callee, found)
    return found


class Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[PassManager]:
        kind = _Part if self.state.flags.no_compile else _Whole
        self.state.library = kind(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        self.state.library.enable_object_caching()
        passes = PassManager("epcaw")
        for each in _PASSES:
            passes.add_pass(each)
        passes.finalize()
        return [passes]


def compile_part(function: Any, arguments: tuple[Any, ...], inline: bool) -> Any:
    """Numba's result for a function that only kernels call."""
    flags = compiler.Flags()
    cpu_target.options.parse_as_flags(flags, OPTIONS | {"forceinline": inline})
    flags.no_compile = flags.no_cpython_wrapper = True
    flags.boundscheck = bool(numba.config.BOUNDSCHECK)
    contexts = cpu_target.typing_context, cpu_target.target_context
    return compiler.compile_extra(*contexts, function, arguments, None, flags, {}, None, Pipeline)
