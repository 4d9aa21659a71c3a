#include "frontend/emulate/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

struct trace_writer *part_create(const char *path, const struct arch *arch, struct error *error)
{
    struct trace_writer *writer = trace_writer_create_part(path, error);
    if (!writer || (trace_writer_set_device(writer, arch->title, error) &&
                    trace_writer_set_sm_count(writer, arch->sm.count, error)))
        return writer;
    trace_writer_discard(writer);
    return NULL;
}

/* A socket's path holds only about a hundred characters, so it goes through a descriptor of the folder. */
static int open_socket(const char *folder, bool listens)
{
    int place = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (place < 0)
        return -1;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/channel", place);
    int made = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const struct sockaddr *name = (const struct sockaddr *)&address;
    if (made >= 0 &&
        (listens ? bind(made, name, sizeof address) || listen(made, SOMAXCONN) : connect(made, name, sizeof address))) {
        close(made);
        made = -1;
    }
    close(place);
    return made;
}

int channel_listen(const char *folder)
{
    return open_socket(folder, true);
}

int channel_connect(const char *folder)
{
    return open_socket(folder, false);
}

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
