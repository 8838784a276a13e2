#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <vector>

namespace spikehelm::python {

namespace nb = nanobind;

template <class T>
using GivenArray = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

// The array owns the values, which are not copied.
template <class T>
nb::object to_numpy(std::vector<T> values) {
  values.reserve(1);  // NumPy wants an address even for no value
  auto* const held = new std::vector<T>(std::move(values));
  const nb::capsule owner(held, [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  return nb::ndarray<nb::numpy, T, nb::ndim<1>>(held->data(), {held->size()}, owner).cast();
}

template <class T>
std::vector<T> to_vector(const GivenArray<T>& array) {
  return {array.data(), array.data() + array.size()};
}

}  // namespace spikehelm::python
