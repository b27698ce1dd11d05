// Textures of every channel format, in one to three dimensions and in layers, with weights that need rounding.
#include <cstring>

#include "../../../silicon/programs/common.h"

enum Geometry { kFetch, k1d, k2d, k3d, kLayered };
constexpr int kWidth = 8, kHeight = 4, kDepth = 3, kSamples = 64;

template <class Texel>
__global__ void sample(cudaTextureObject_t texture, Geometry geometry, float3 scale, Texel* out) {
  const int t = threadIdx.x;
  const float x = (t * 0.1931f - 2) * scale.x, y = (t % 13 * 0.5173f - 1) * scale.y,
              z = (t % 7 * 0.7031f - 0.6f) * scale.z;
  if (geometry == kFetch) out[t] = tex1Dfetch<Texel>(texture, t - 8);
  if (geometry == k1d) out[t] = tex1D<Texel>(texture, x);
  if (geometry == k2d) out[t] = tex2D<Texel>(texture, x, y);
  if (geometry == k3d) out[t] = tex3D<Texel>(texture, x, y, z);
  if (geometry == kLayered) out[t] = tex2DLayered<Texel>(texture, x, y, t % 5 - 1);
}

bool verbose = false;

template <class Texel>
void probe(const char* label, Geometry geometry, cudaChannelFormatDesc format, cudaTextureAddressMode mode, bool linear,
           bool normalized_read = false) {
  const size_t bytes = (format.x + format.y + format.z + format.w) / 8;
  std::vector<unsigned char> texels = random_integers<unsigned char>(kWidth * kHeight * kDepth * 16, 256, 3);
  if (format.f == cudaChannelFormatKindFloat)
    std::memcpy(texels.data(), random_eighths(texels.size() / 4, 9).data(), texels.size());
  const Buffer<unsigned char> linear_memory(texels);
  cudaResourceDesc resource = {};
  cudaArray_t array = nullptr;
  if (geometry == kFetch) {
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {linear_memory.get(), format, 32 * bytes};
  } else {
    const size_t height = geometry == k1d ? 0 : kHeight, depth = geometry >= k3d ? kDepth : 0;
    CHECK(cudaMalloc3DArray(&array, &format, {kWidth, height, depth}, geometry == kLayered ? cudaArrayLayered : 0));
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = {texels.data(), kWidth * bytes, kWidth, kHeight};
    copy.dstArray = array;
    copy.extent = {kWidth, height ? height : 1, depth ? depth : 1};
    copy.kind = cudaMemcpyHostToDevice;
    CHECK(cudaMemcpy3D(&copy));
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
  }
  const bool normalized = mode == cudaAddressModeWrap || mode == cudaAddressModeMirror;
  cudaTextureDesc description = {};
  for (auto& axis : description.addressMode) axis = mode;
  description.filterMode = linear ? cudaFilterModeLinear : cudaFilterModePoint;
  description.readMode = normalized_read ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  description.normalizedCoords = normalized;
  for (int i = 0; i < 4; ++i) description.borderColor[i] = 0.25f * (i + 1);
  cudaTextureObject_t texture;
  CHECK(cudaCreateTextureObject(&texture, &resource, &description, nullptr));
  Buffer<unsigned> out(kSamples * 4);
  const float3 scale = normalized ? float3{1.0f / kWidth, 1.0f / kHeight, 1.0f / kDepth} : float3{1, 1, 1};
  sample<<<1, kSamples>>>(texture, geometry, scale, reinterpret_cast<Texel*>(out.get()));
  finish();
  const std::vector<unsigned> words = out.read();
  print_digest(label, words);
  for (size_t i = 0; verbose && i < words.size(); i += 4)
    std::printf("%s %zu: %08x %08x %08x %08x\n", label, i / 4, words[i], words[i + 1], words[i + 2], words[i + 3]);
  CHECK(cudaDestroyTextureObject(texture));
  if (array) CHECK(cudaFreeArray(array));
}

int main(int argc, char**) {
  verbose = argc > 1;
  const auto single = cudaCreateChannelDesc<float>();
  const auto clamp = cudaAddressModeClamp, border = cudaAddressModeBorder;
  probe<float4>("fetch-float", kFetch, single, clamp, false);
  probe<float4>("fetch-border", kFetch, single, border, false);
  probe<int4>("fetch-short2", kFetch, cudaCreateChannelDesc<short2>(), clamp, false);
  probe<float4>("point-1d", k1d, cudaCreateChannelDesc<float2>(), border, false);
  probe<uint4>("point-uchar4", k2d, cudaCreateChannelDesc<uchar4>(), border, false);
  probe<float4>("point-unorm8", k2d, cudaCreateChannelDesc<uchar4>(), border, false, true);
  probe<float4>("point-snorm8", k2d, cudaCreateChannelDesc<char4>(), clamp, false, true);
  probe<float4>("point-unorm16", k2d, cudaCreateChannelDesc<ushort2>(), clamp, false, true);
  probe<float4>("point-snorm16", k2d, cudaCreateChannelDesc<short2>(), clamp, false, true);
  probe<float4>("point-3d", k3d, single, cudaAddressModeMirror, false);
  probe<float4>("point-layered", kLayered, single, cudaAddressModeWrap, false);
  probe<float4>("linear-1d", k1d, single, clamp, true);
  probe<float4>("linear-1d-border", k1d, single, border, true);
  probe<float4>("linear-1d-wrap", k1d, single, cudaAddressModeWrap, true);
  probe<float4>("linear-1d-mirror", k1d, single, cudaAddressModeMirror, true);
  probe<float4>("linear-2d", k2d, cudaCreateChannelDesc<float4>(), clamp, true);
  probe<float4>("linear-3d", k3d, cudaCreateChannelDesc<float4>(), clamp, true);
  probe<float4>("linear-unorm8", k2d, cudaCreateChannelDesc<uchar4>(), clamp, true, true);
}
