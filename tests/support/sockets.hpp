// A TCP receiver on the loopback interface.
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <string>
#include <system_error>

#include "media/read/descriptor.hpp"

namespace midview {

class Listener {
public:
    /// Without a port, the system picks a free one. A sender can connect before receive_all() is called.
    explicit Listener(int port = 0) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
        address_.sin_family = AF_INET;
        address_.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        address_.sin_port = htons(std::uint16_t(port));
        auto* const address = reinterpret_cast<sockaddr*>(&address_);
        socklen_t length = sizeof address_;
        const int yes = 1;
        if (setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
            bind(socket_.get(), address, length) != 0 || listen(socket_.get(), 1) != 0 ||
            getsockname(socket_.get(), address, &length) != 0) {
            throw std::system_error(errno, std::generic_category(), "listening");
        }
    }

    int port() const { return ntohs(address_.sin_port); }

    /// Returns all that the next sender sends.
    std::string receive_all() const {
        const FileDescriptor sender(accept(socket_.get(), nullptr, nullptr));
        std::string all;
        char part[4096];
        for (ssize_t count; (count = read(sender.get(), part, sizeof part)) > 0;) all.append(part, count);
        return all;
    }

private:
    FileDescriptor socket_;
    sockaddr_in address_ = {};
};

/// Returns a port that was free a moment ago.
inline int free_port() {
    return Listener().port();
}

}  // namespace midview
