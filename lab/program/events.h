// What a watched program tells warplab, on the emulator and on a GPU alike. Each event is a record:
// a uint32_t with its size, and then its bytes. The field `event` gives its kind:
//
//   launch    kernel (as the source spells it), grid and block ("x y z"), shared_bytes, registers,
//             stream, start_us, us. On the emulator the times are estimates, and it also has the
//             limit_*_us, sectors, ideal_sectors, bank_conflicts and instructions of columns.c; or
//             no `us`, and `note` with the reason.
//   copy      way (in, out, within or fill), bytes, stream, start_us, us
//   answer    a copy to the host has arrived: number (they count from 1), bytes, hash, and up to
//             ANSWER_SAMPLES evenly spaced words of it, in hexadecimal
//   finding   the fields of finding_encode, and `file`
//   error     name, such as cudaErrorIllegalAddress; detail; `looked_at`, if the program saw it
//   progress  kernel, share
//   note      text: a warning for the row
#pragma once

enum { ANSWER_SAMPLES = 4096 };
