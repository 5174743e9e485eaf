// What a traced kernel calls for its 16-bit floats.
#include "lab/emulator/include/emulator_narrow.h"

float emulator_half_widen(unsigned short bits, int digits) { return emulator_widen(bits, digits); }

unsigned emulator_half_narrow(double x, int digits, enum emulator_rounding way) {
    return emulator_narrow(x, digits, way);
}

unsigned emulator_half_pack(float low, float high, int digits, enum emulator_rounding way) {
    return emulator_narrow(low, digits, way) | emulator_narrow(high, digits, way) << 16;
}

unsigned emulator_half_operate(unsigned short a, unsigned short b, unsigned short c,
                               enum emulator_pair_operation what, int digits) {
    return emulator_operate(a, b, c, what, digits);
}

unsigned emulator_half_operate_pair(unsigned a, unsigned b, unsigned c,
                                    enum emulator_pair_operation what, int digits) {
    return emulator_operate_pair(a, b, c, what, digits);
}
