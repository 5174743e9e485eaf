"""Writes .npy files as NumPy does, without it."""

import struct

CODES = dict(zip("b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split(), "?bhiqBHIQefdfd"))


def npy_file(header, data=b"", version=1):
    size = "<H" if version == 1 else "<I"
    header += " " * (-(len(header) + 9 + struct.calcsize(size)) % 64) + "\n"
    start = b"\x93NUMPY" + bytes([version, 0]) + struct.pack(size, len(header))
    return start + header.encode() + data


def npy(values, descr="<f8", fortran=False, version=1):
    """`values` is a list of numbers, or a list of rows."""
    shape = (len(values),)
    if values and isinstance(values[0], list):
        shape += (len(values[0]),)
        values = [value for line in (zip(*values) if fortran else values) for value in line]
    if descr[1] == "c":
        values = [part for value in values for part in (value.real, value.imag)]
    data = struct.pack(f"{descr[0].replace('|', '<')}{len(values)}{CODES[descr[1:]]}", *values)
    header = f"{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}, }}"
    return npy_file(header, data, version)
