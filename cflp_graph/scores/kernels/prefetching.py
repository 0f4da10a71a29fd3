"""Ask for memory before it is needed. On a large graph, a walk otherwise spends most of its time waiting for it."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ...data.arrays import Array

AHEAD = 16
"""How many turns of a simple loop it takes for memory to arrive."""
_TO_READ, _INTO_EVERY_CACHE, _AS_DATA = 0, 3, 1


def _prefetch(_typing: Any, array_type: Any, row_type: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        array = context.make_array(array_type)(context, builder, arguments[0])
        row = context.cast(builder, arguments[1], row_type, types.intp)
        address = cgutils.pointer_add(builder, array.data, builder.mul(row, builder.extract_value(array.strides, 0)))
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hints = [cgutils.int32_t(hint) for hint in (_TO_READ, _INTO_EVERY_CACHE, _AS_DATA)]
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        builder.call(function, [builder.bitcast(address, cgutils.voidptr_t), *hints])
        return context.get_dummy_value()

    return types.void(array_type, row_type), generate


prefetch = cast(Callable[[Array, int], None], intrinsic(_prefetch))
"""For kernels: start to load this row of the array. It is only a hint, so a row past the end does no harm."""
