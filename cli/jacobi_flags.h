// The flags of the original Jacobi program, so that its command lines work after `warplab run`:
//   -f --file   -i --Ni   -j --Nj   -n --iterations   -k --kernel   -t --tilesize
#pragma once
#include "lab/base/text.h"

// Rewrites these flags in the words after `warplab run jacobi` as name=value words, and leaves
// every other word as it is. On failure the words are unchanged.
bool jacobi_flags_translate(text_list *words, failure *why);
