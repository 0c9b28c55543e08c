// Writes the view halfway between two photographs: in_between LEFT.ppm RIGHT.ppm VIEW.ppm
#include <midview/midview.hpp>

#include <fstream>
#include <iostream>
#include <vector>

// Reads a binary 8-bit PPM into `pixels`, and returns an image that points to them.
midview::InputImage read_ppm(const std::string& path, std::vector<char>& pixels) {
    std::ifstream file(path, std::ios::binary);
    std::string magic;
    int width = 0, height = 0, white = 0;
    (file >> magic >> width >> height >> white).ignore();
    pixels.resize(std::size_t(3) * width * height);
    if (magic != "P6" || !file.read(pixels.data(), pixels.size())) throw std::runtime_error("cannot read " + path);
    return {pixels.data(), width, height, midview::PixelFormat::rgb8};
}

int main(int argc, char** argv) try {
    if (argc != 4) throw std::runtime_error("usage: in_between LEFT.ppm RIGHT.ppm VIEW.ppm");
    std::vector<char> left, right;
    midview::Engine engine;
    engine.set("preset", "best");
    engine.set("position", 0.5);
    engine.submit(read_ppm(argv[1], left), read_ppm(argv[2], right));

    const auto [width, height] = engine.view_size();
    std::vector<char> view(std::size_t(3) * width * height);
    engine.read_view({view.data(), width, height, midview::PixelFormat::rgb8});

    std::ofstream file(argv[3], std::ios::binary);
    file << "P6\n" << width << ' ' << height << "\n255\n";
    if (!file.write(view.data(), view.size()).flush()) throw std::runtime_error("cannot write the view");
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
