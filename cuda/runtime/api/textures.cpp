// Arrays and texture objects.
#include <algorithm>
#include <array>
#include <limits>

#include "cuda/runtime/api/properties.h"
#include "cuda/runtime/entry.h"
#include "isa/exec/device.h"

using namespace heddle::runtime;  // NOLINT(google-build-using-namespace): CUDA's functions are global.

namespace {

using heddle::isa::TextureDescriptor;

/// The part of a descriptor that a channel format decides.
TextureDescriptor describe(const cudaChannelFormatDesc& format) {
  if (format.f > cudaChannelFormatKindNone) refuse("normalized, packed and block-compressed channel formats");
  const std::array bits{format.x, format.y, format.z, format.w};
  const auto channels = std::ranges::count(bits, format.x);
  const bool is_float = format.f == cudaChannelFormatKindFloat;
  require(format.f >= cudaChannelFormatKindSigned && format.f != cudaChannelFormatKindNone && channels != 3 &&
              (format.x == 32 || format.x == 16 || (format.x == 8 && !is_float)) &&
              std::all_of(bits.begin() + channels, bits.end(), [](int unused) { return unused == 0; }),
          cudaErrorInvalidChannelDescriptor);
  TextureDescriptor descriptor;
  if (format.f == cudaChannelFormatKindSigned) descriptor.format = TextureDescriptor::Format::kSigned;
  if (format.f == cudaChannelFormatKindUnsigned) descriptor.format = TextureDescriptor::Format::kUnsigned;
  descriptor.channels = static_cast<uint8_t>(channels);
  descriptor.channel_bytes = static_cast<uint8_t>(format.x / 8);
  return descriptor;
}

size_t texel_bytes(const TextureDescriptor& descriptor) {
  return size_t{descriptor.channels} * descriptor.channel_bytes;
}

uint32_t narrow(size_t extent) {
  require(extent != 0 && extent <= std::numeric_limits<int32_t>::max());
  return static_cast<uint32_t>(extent);
}

TextureDescriptor describe(Context& context, const cudaResourceDesc& resource) {
  TextureDescriptor descriptor;
  if (resource.resType == cudaResourceTypeArray) {
    const cudaArray& array = context.array(resource.res.array.array);
    descriptor = describe(array.format);
    descriptor.address = array.address;
    descriptor.row_pitch = array.row_bytes();
    descriptor.extent = {narrow(array.extent.width), narrow(array.rows()), narrow(array.planes())};
    return descriptor;
  }
  if (resource.resType == cudaResourceTypeLinear) {
    const auto& linear = resource.res.linear;
    descriptor = describe(linear.desc);
    descriptor.address = address_of(linear.devPtr);
    descriptor.row_pitch = linear.sizeInBytes;
    descriptor.extent = {narrow(linear.sizeInBytes / texel_bytes(descriptor)), 1, 1};
  } else {
    if (resource.resType == cudaResourceTypeMipmappedArray) refuse("mipmapped textures");
    require(resource.resType == cudaResourceTypePitch2D);
    const auto& pitched = resource.res.pitch2D;
    descriptor = describe(pitched.desc);
    descriptor.address = address_of(pitched.devPtr);
    descriptor.row_pitch = pitched.pitchInBytes;
    descriptor.extent = {narrow(pitched.width), narrow(pitched.height), 1};
    require(pitched.pitchInBytes % kTexturePitchAlignment == 0 &&
            pitched.width * texel_bytes(descriptor) <= pitched.pitchInBytes);
  }
  require(descriptor.address % kTextureAlignment == 0 && context.loader.memory().find(descriptor.address) != nullptr);
  return descriptor;
}

TextureDescriptor::Addressing addressing_of(cudaTextureAddressMode mode, bool normalized) {
  using Addressing = TextureDescriptor::Addressing;
  require(mode >= cudaAddressModeWrap && mode <= cudaAddressModeBorder);
  if (mode == cudaAddressModeBorder) return Addressing::kBorder;
  if (!normalized || mode == cudaAddressModeClamp)
    return Addressing::kClamp;  // The others need normalized coordinates.
  return mode == cudaAddressModeWrap ? Addressing::kWrap : Addressing::kMirror;
}

void set_sampling(TextureDescriptor& descriptor, const cudaTextureDesc& sampling, bool linear_memory) {
  if (sampling.sRGB != 0) refuse("sRGB textures");
  const bool integers = descriptor.format != TextureDescriptor::Format::kFloat;
  descriptor.normalized_read = integers && sampling.readMode == cudaReadModeNormalizedFloat;
  require(!descriptor.normalized_read || descriptor.channel_bytes < 4, cudaErrorInvalidNormSetting);
  if (linear_memory) {
    // It is only fetched by index, and reads as zero outside.
    descriptor.addressing.fill(TextureDescriptor::Addressing::kBorder);
    return;
  }
  descriptor.linear_filter = sampling.filterMode == cudaFilterModeLinear;
  require(!descriptor.linear_filter || !integers || descriptor.normalized_read, cudaErrorInvalidFilterSetting);
  descriptor.normalized_coordinates = sampling.normalizedCoords != 0;
  std::ranges::copy(sampling.borderColor, descriptor.border_color.begin());
  for (size_t axis = 0; axis < descriptor.addressing.size(); ++axis) {
    descriptor.addressing[axis] = addressing_of(sampling.addressMode[axis], descriptor.normalized_coordinates);
  }
}

bool is_within_limits(const cudaExtent& extent, bool layered) {
  const auto within = [&](const cudaExtent& most) {
    return extent.width <= most.width && extent.height <= most.height && extent.depth <= most.depth;
  };
  if (layered) return within(kMaxLayeredTexture);
  return within(kMaxTexture2D) || within(kMaxTexture3D) || within(kMaxDeepTexture3D);
}

const Texture& texture_of(const Context& context, cudaTextureObject_t handle) {
  const auto found = context.textures.find(handle);
  require(found != context.textures.end());
  return found->second;
}

}  // namespace

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width, size_t height,
                            unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned flags) {
  return call([&](Context& context) {
    required(array) = nullptr;
    if ((flags & cudaArrayCubemap) != 0) refuse("cubemaps");
    require((flags & ~(cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayTextureGather)) == 0);
    require(extent.width != 0 && is_within_limits(extent, (flags & cudaArrayLayered) != 0));
    require((flags & cudaArrayLayered) != 0 ? extent.depth != 0 : extent.height != 0 || extent.depth == 0);
    const size_t texel = texel_bytes(describe(required(format)));
    auto made = std::make_unique<cudaArray>(cudaArray{0, *format, extent, flags, texel});
    made->address = context.allocate(made->row_bytes() * made->rows() * made->planes());
    *array = made.get();
    context.arrays[*array] = std::move(made);
  });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return call([&](Context& context) {
    if (array == nullptr) return;
    context.streams.wait_for_all();
    context.machine.check(context.loader.release(context.array(array).address));
    context.arrays.erase(array);
  });
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* texels, const cudaChannelFormatDesc* format, int device) {
  return call([&](Context& /*context*/) {
    require_device(device);
    describe(required(format));
    required(texels) = kMaxLinearTexels;
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return call([&](Context& context) { required(format) = context.array(array).format; });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags, cudaArray_t array) {
  return call([&](Context& context) {
    const cudaArray& found = context.array(array);
    if (format != nullptr) *format = found.format;
    if (extent != nullptr) *extent = found.extent;
    if (flags != nullptr) *flags = found.flags;
  });
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling, const cudaResourceViewDesc* view) {
  return call([&](Context& context) {
    required(texture) = 0;
    if (view != nullptr) refuse("resource views");
    TextureDescriptor descriptor = describe(context, required(resource));
    set_sampling(descriptor, required(sampling), resource->resType == cudaResourceTypeLinear);
    // SASS reads only the low word of an object, so no two may share that.
    const auto clashes = [&](const auto& other) { return static_cast<uint32_t>(other.first ^ *texture) == 0; };
    do {
      *texture = context.allocate(sizeof descriptor);
    } while (std::ranges::any_of(context.textures, clashes));
    context.machine.check(context.loader.write(*texture, &descriptor, sizeof descriptor));
    Texture& made = context.textures[*texture];
    made.resource.resType = resource->resType;  // Field by field: CUDA 12's structure is shorter.
    made.resource.res.pitch2D = resource->res.pitch2D;
    made.sampling = *sampling;
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return call([&](Context& context) {
    if (context.textures.erase(texture) == 0) return;  // A GPU does not mind a second time.
    context.streams.after_all_pending([&context, texture] { context.machine.check(context.loader.release(texture)); });
  });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t texture) {
  return call([&](Context& context) {
    const cudaResourceDesc& kept = texture_of(context, texture).resource;
    required(resource).resType = kept.resType;
    resource->res.pitch2D = kept.res.pitch2D;
  });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling, cudaTextureObject_t texture) {
  return call([&](Context& context) { required(sampling) = texture_of(context, texture).sampling; });
}
