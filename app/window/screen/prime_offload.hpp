// PRIME render offload, which draws a window on the NVIDIA card while another GPU drives the screen.
#pragma once

#include <filesystem>

namespace midview {

/// Returns whether the machine has an NVIDIA GPU and one of another make. `devices` is sysfs's folder of PCI devices.
bool has_hybrid_graphics(const std::filesystem::path& devices = "/sys/bus/pci/devices");

/// Returns whether offloading may help: the graphics are hybrid, NVIDIA's OpenGL is installed, and the user has not
/// chosen a GPU.
bool prime_offload_applies();

/// Asks for offloading through the environment. Call it before the first window is made, while the program has one
/// thread.
void request_prime_offload();
/// Takes the request back, and returns whether there was one.
bool withdraw_prime_offload();

}  // namespace midview
