#include "lab/program/runtime/ptx_words.h"

#include "lab/base/text.h"

typedef struct {
    const char *name, *code;
} entry;

static const entry types[] = {
    {"pred", "bool"},
    {"s8", "signed char"},
    {"u8", "unsigned char"},
    {"b8", "unsigned char"},
    {"s16", "short"},
    {"u16", "unsigned short"},
    {"b16", "unsigned short"},
    {"s32", "int"},
    {"u32", "unsigned"},
    {"b32", "unsigned"},
    {"s64", "long long"},
    {"u64", "unsigned long long"},
    {"b64", "unsigned long long"},
    {"f32", "float"},
    {"f64", "double"},
};

#define RANK "(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z))"
static const entry registers[] = {
    {"laneid", "emulator_lane()"},
    {"warpid", RANK " / 32"},
    {"smid",
     "(blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z)) % emulator_sm_count()"},
    {"nsmid", "emulator_sm_count()"},
    {"clock", "(unsigned)clock64()"},
    {"clock64", "clock64()"},
    {"globaltimer", "clock64()"},
    {"lanemask_eq", "1U << emulator_lane()"},
    {"lanemask_lt", "(1U << emulator_lane()) - 1"},
    {"lanemask_le", "(2U << emulator_lane()) - 1"},
    {"lanemask_ge", "~0U << emulator_lane()"},
    {"lanemask_gt", "~1U << emulator_lane()"},
    {"tid", "threadIdx"},
    {"ntid", "blockDim"},
    {"ctaid", "blockIdx"},
    {"nctaid", "gridDim"},
};

static const char HINTS[] = "rn,approx,full,ftz,lo,sync,aligned,global,nc,ca,cg,cs,lu,wb,wt,weak,"
                            "gpu,sys,gl,sc,acq_rel,L1,L2,v2,v4";

#define BITS "(8 * sizeof(T))"
#define WIDE "emulator_ptx_twice<T>"
static const entry instructions[] = {
    {"mov", "=$1"},
    {"add", "=T($1 + $2)"},
    {"sub", "=T($1 - $2)"},
    {"mul", "=T($1 * $2)"},
    {"mul.hi", "=T((" WIDE ")$1 * $2 >> " BITS ")"},
    {"mul.wide", "=(" WIDE ")$1 * $2"},
    {"mad", "=T($1 * $2 + $3)"},
    {"fma", "=fma($1, $2, $3)"},
    {"div", "=T($1 / $2)"},
    {"rem", "=T($1 % $2)"},
    {"neg", "=T(-$1)"},
    {"abs", "=T(abs($1))"},
    {"min", "=T(min($1, $2))"},
    {"max", "=T(max($1, $2))"},
    {"sqrt", "=sqrt($1)"},
    {"rsqrt", "=1 / sqrt($1)"},
    {"rcp", "=1 / $1"},
    {"ex2", "=exp2($1)"},
    {"lg2", "=log2($1)"},
    {"sin", "=sin($1)"},
    {"cos", "=cos($1)"},
    {"tanh", "=tanh($1)"},
    {"and", "=T($1 & $2)"},
    {"or", "=T($1 | $2)"},
    {"xor", "=T($1 ^ $2)"},
    {"not", "=T(sizeof(T) == 1 ? !$1 : ~$1)"},
    {"shl", "=T(#2 < " BITS " ? $1 << #2 : 0)"},
    {"shr", "=T((" WIDE ")$1 >> min(#2, unsigned" BITS "))"},
    {"popc", "=__popcll($1)"},
    {"clz", "=sizeof(T) == 8 ? __clzll($1) : __clz($1)"},
    {"brev", "=T(__brevll($1) >> 64 - " BITS ")"},
    {"bfe", "=T(#3 ? T(T((" WIDE ")$1 >> min(#2, unsigned" BITS ")) << " BITS
            " - min(#3, unsigned" BITS ")) >> " BITS " - min(#3, unsigned" BITS ") : 0)"},
    {"lop3", "=emulator_ptx_lop3(#1, #2, #3, #4)"},
    {"selp", "=#3 ? $1 : $2"},
    {"setp.eq", "=$1 == $2"},
    {"setp.ne", "=$1 < $2 || $1 > $2"},
    {"setp.lt", "=$1 < $2"},
    {"setp.le", "=$1 <= $2"},
    {"setp.gt", "=$1 > $2"},
    {"setp.ge", "=$1 >= $2"},
    {"cvt", "=D($1)"},
    {"cvt.rzi", "=D(trunc($1))"},
    {"cvt.rni", "=D(rint($1))"},
    {"cvt.rmi", "=D(floor($1))"},
    {"cvt.rpi", "=D(ceil($1))"},
    {"cvta", "=$1"},
    {"cvta.to", "=$1"},
    {"cvta.to.shared", "=T(__cvta_generic_to_shared((void *)(size_t)$1))"},
    {"cvta.shared", "=__cvta_shared_to_generic($1)"},
    {"ld", "=*(const T *)@1"},
    {"st", "*(T *)@0 = $1"},
    {"ld.volatile", "=__ldcv((const T *)@1)"},
    {"st.volatile", "__stcg((T *)@0, $1)"},
    {"ld.relaxed", "=(emulator_poll(), __ldcv((const T *)@1))"},
    {"st.relaxed", "__stcg((T *)@0, $1)"},
    {"ld.acquire", "=(emulator_poll(), __ldcv((const T *)@1))"},
    {"st.release", "__threadfence(), __stcg((T *)@0, $1)"},
    {"atom.add", "=atomicAdd((T *)@1, $2)"},
    {"red.add", "atomicAdd((T *)@0, $1)"},
    {"cp.async", "emulator_copy_async(@0, @1, #2, #3)"},
    {"cp.async.commit_group", ""},
    {"cp.async.wait_group", ""},
    {"cp.async.wait_all", ""},
    {"prefetch", ""},
    {"bar", "__syncthreads()"},
    {"barrier", "__syncthreads()"},
    {"bar.warp", "__syncwarp(#0)"},
    {"membar", "__threadfence()"},
    {"fence", "__threadfence()"},
    {"membar.cta", "__threadfence_block()"},
    {"fence.cta", "__threadfence_block()"},
    {"activemask", "=__activemask()"},
    {"nanosleep", "__nanosleep(#0)"},
    {"trap", "emulator_trap(\"trap was run\", __FILE__, __LINE__)"},
};

static const char *look_up(const entry *table, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (text_equal(table[i].name, name))
            return table[i].code;
    return NULL;
}

const char *ptx_type(const char *name) { return look_up(types, COUNT_OF(types), name); }
const char *ptx_register(const char *name) { return look_up(registers, COUNT_OF(registers), name); }
const char *ptx_instruction(const char *name) {
    return look_up(instructions, COUNT_OF(instructions), name);
}
bool ptx_is_hint(const char *word) { return text_position(HINTS, word) >= 0; }
