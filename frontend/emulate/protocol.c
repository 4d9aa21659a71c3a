#include "frontend/emulate/protocol.h"

#include <errno.h>
#include <sys/socket.h>

bool channel_send(int channel, const void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        ssize_t sent = send(channel, (const char *)bytes + done, count - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

bool channel_receive(int channel, void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        ssize_t received = recv(channel, (char *)bytes + done, count - done, 0);
        if (received == 0 || (received < 0 && errno != EINTR))
            return false;
        done += received > 0 ? (size_t)received : 0;
    }
    return true;
}
