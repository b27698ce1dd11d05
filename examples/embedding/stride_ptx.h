// The kernel of both examples: each thread passes its number through shared word `thread * stride` to out[thread].
#pragma once

inline constexpr const char* kStridePtx = R"(
.version 7.0
.target sm_50
.address_size 64

.visible .entry stride(.param .u64 out, .param .u32 words) {
  .shared .align 4 .u32 tile[1056];
  .reg .u32 %thread, %words, %tile, %slot, %value;
  .reg .u64 %out, %target;
  ld.param.u64 %out, [out];
  ld.param.u32 %words, [words];
  mov.u32 %thread, %tid.x;
  mov.u32 %tile, tile;
  mul.lo.u32 %slot, %thread, %words;
  mad.lo.u32 %slot, %slot, 4, %tile;
  st.shared.u32 [%slot], %thread;
  bar.sync 0;
  ld.shared.u32 %value, [%slot];
  mad.wide.u32 %target, %thread, 4, %out;
  st.global.u32 [%target], %value;
  ret;
}
)";
