// Applies a gate to three qubits of a state vector in double precision, near and far apart. Argument: qubits.
#include "common.h"

__global__ void apply_gate(double2* state, int qubit, double cosine, double sine) {
  const size_t pair = blockIdx.x * size_t{blockDim.x} + threadIdx.x, bit = size_t{1} << qubit;
  const size_t low = (pair >> qubit << (qubit + 1)) | (pair & (bit - 1));
  const double2 a = state[low], b = state[low | bit];
  state[low] = {cosine * a.x + sine * b.y, cosine * a.y - sine * b.x};
  state[low | bit] = {cosine * b.x + sine * a.y, cosine * b.y - sine * a.x};
}

int main(int argc, char** argv) {
  const int qubits = argument(argc, argv, 1, 20);
  Buffer<double> state(random_eighths<double>(size_t{2} << qubits, 1));
  for (const int qubit : {0, 3, qubits - 1})
    apply_gate<<<(1 << qubits) / 512, 256>>>(reinterpret_cast<double2*>(state.get()), qubit, 0.75, 0.5);
  finish();
  print_digest("state", state.read());
}
