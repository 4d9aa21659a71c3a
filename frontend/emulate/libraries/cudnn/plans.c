/* The back end's calls. A graph has one engine, or two where TF32 is a choice: PyTorch passes over the one with tensor
 * cores if the user forbids them. */
#include "frontend/emulate/libraries/cudnn/graph.h"
#include "frontend/emulate/libraries/cudnn/workspaces.h"

#include <string.h>

/* cudnnBackendAttributeName_t */
enum { HEURISTIC_MODE = 200, HEURISTIC_GRAPH, HEURISTIC_RESULTS };
enum {
    CONFIG_ENGINE = 300,
    CONFIG_WORKSPACE_BYTES = 303,
    CONFIG_SHARED_BYTES,
    PLAN_CONFIG = 401,
    PLAN_WORKSPACE_BYTES
};
enum { GRAPH_ENGINE_COUNT = 802, ENGINE_GRAPH = 1300, ENGINE_INDEX, ENGINE_NUMERICAL_NOTES = 1303 };

enum { MODE_FALLBACK = 2, NOTE_TENSOR_CORES = 0 };
enum { FASTEST_ENGINE, FP32_ENGINE };

/* A graph, as one of its engines would run it. */
struct planned {
    bool is_convolution, uses_tensor_cores;
    struct convolution convolution;
    struct attention attention;
};

static enum status read_graph(struct dnn_graph graph, int64_t engine, struct planned *planned)
{
    const struct arch_tensor *cores = &core.settings.arch.tensor;
    memset(planned, 0, sizeof *planned);
    if (!graph.operations)
        return refuse(STATUS_INVALID_VALUE, "the descriptor names no graph of operations");
    planned->is_convolution = graph_read_convolution(&graph, &planned->convolution);
    if (!planned->is_convolution) {
        graph_read_attention(&graph, &planned->attention);
        return cores->bf16 ? STATUS_OK : refuse(STATUS_NOT_SUPPORTED, "cuDNN has attention only from Ampere on");
    }
    enum element type = planned->convolution.x.type;
    if (type == ELEMENT_FP32 && engine == FASTEST_ENGINE && call_may_use_tf32())
        planned->convolution.math = "tf32";
    planned->uses_tensor_cores =
        planned->convolution.math || (type == ELEMENT_FP16 && cores->fp16) || (type == ELEMENT_BF16 && cores->bf16);
    return graph_check_convolution(&planned->convolution);
}

static enum status read_config(const struct descriptor *config, const struct descriptor *pack, struct planned *planned)
{
    const struct descriptor *engine = child_of(config, CONFIG_ENGINE);
    return read_graph((struct dnn_graph){child_of(engine, ENGINE_GRAPH), pack}, integer_of(engine, ENGINE_INDEX),
                      planned);
}

static int64_t engine_count(const struct planned *fastest)
{
    return fastest->convolution.math ? 2 : 1;
}

/* The program has made the configurations that are to be filled in. */
static enum status propose(const struct descriptor *heuristic, int64_t room, int64_t *count,
                           struct descriptor **configs)
{
    struct descriptor *graph = child_of(heuristic, HEURISTIC_GRAPH);
    struct planned planned;
    RETURN_IF_REFUSED(read_graph((struct dnn_graph){graph, NULL}, FASTEST_ENGINE, &planned));
    int64_t total = integer_of(heuristic, HEURISTIC_MODE) == MODE_FALLBACK ? 0 : engine_count(&planned), index = 0;
    for (; configs && index < total && index < room; index++) {
        struct descriptor *engine = descriptor_create(KIND_ENGINE);
        descriptor_set(engine, (struct attribute){ENGINE_GRAPH, HOLDS_DESCRIPTORS, 1, &graph});
        descriptor_set(engine, (struct attribute){ENGINE_INDEX, HOLDS_INT64S, 1, &index});
        descriptor_set(configs[index], (struct attribute){CONFIG_ENGINE, HOLDS_DESCRIPTORS, 1, &engine});
        descriptor_release(engine);
    }
    if (count)
        *count = index ? index : total;
    return STATUS_OK;
}

static enum status get_attribute(const struct descriptor *descriptor, int name, int64_t room, int64_t *count,
                                 void *values)
{
    struct planned planned;
    int64_t number = 0;
    struct attribute told = {name, HOLDS_INT64S, 1, &number};
    switch (name) {
    case HEURISTIC_RESULTS:
        return propose(descriptor, room, count, values);
    case GRAPH_ENGINE_COUNT:
        RETURN_IF_REFUSED(read_graph((struct dnn_graph){descriptor, NULL}, FASTEST_ENGINE, &planned));
        number = engine_count(&planned);
        break;
    case ENGINE_NUMERICAL_NOTES:
        RETURN_IF_REFUSED(read_graph((struct dnn_graph){child_of(descriptor, ENGINE_GRAPH), NULL},
                                     integer_of(descriptor, ENGINE_INDEX), &planned));
        number = NOTE_TENSOR_CORES;
        told = (struct attribute){name, HOLDS_NOTES, planned.uses_tensor_cores, &number};
        break;
    case CONFIG_SHARED_BYTES:
        told.type = HOLDS_INT32S;
        break;
    case CONFIG_WORKSPACE_BYTES:
    case PLAN_WORKSPACE_BYTES:
        RETURN_IF_REFUSED(
            read_config(name == PLAN_WORKSPACE_BYTES ? child_of(descriptor, PLAN_CONFIG) : descriptor, NULL, &planned));
        number = planned.is_convolution ? convolution_workspace_bytes(&planned.convolution, planned.uses_tensor_cores)
                                        : attention_workspace_bytes(&planned.attention);
        break;
    default:
        told = attribute_of(descriptor, name);
    }
    attribute_tell(told, room, count, values);
    return STATUS_OK;
}

static enum status set_attribute(struct descriptor *descriptor, struct attribute attribute)
{
    if (!descriptor || attribute.count < 0 || (attribute.count && !attribute.values))
        return refuse_null();
    descriptor_set(descriptor, attribute);
    return STATUS_OK;
}

static enum status execute(const struct dnn_handle *handle, const struct descriptor *plan,
                           const struct descriptor *pack)
{
    struct planned planned;
    if (!pack)
        return refuse_null();
    RETURN_IF_REFUSED(read_config(child_of(plan, PLAN_CONFIG), pack, &planned));
    return planned.is_convolution ? convolution_submit(&planned.convolution, dnn_stream(handle))
                                  : attention_submit(&planned.attention, dnn_stream(handle));
}

DNN_CALL_WITHOUT_HANDLE(cudnnBackendCreateDescriptor(enum descriptor_kind kind, struct descriptor **descriptor),
                        answer(descriptor, descriptor_create(kind)))
DNN_CALL_WITHOUT_HANDLE(cudnnBackendDestroyDescriptor(struct descriptor *descriptor),
                        (descriptor_release(descriptor), STATUS_OK))
DNN_CALL_WITHOUT_HANDLE(cudnnBackendFinalize(struct descriptor *descriptor), descriptor ? STATUS_OK : refuse_null())
DNN_CALL_WITHOUT_HANDLE(cudnnBackendSetAttribute(struct descriptor *descriptor, int name, int type, int64_t count,
                                                 void *values),
                        set_attribute(descriptor, (struct attribute){name, type, count, values}))
DNN_CALL_WITHOUT_HANDLE(cudnnBackendGetAttribute(const struct descriptor *descriptor, int name, int type, int64_t room,
                                                 int64_t *count, void *values),
                        descriptor ? get_attribute(descriptor, name, room, count, values) : refuse_null())
DNN_CALL(cudnnBackendExecute(struct dnn_handle *handle, const struct descriptor *plan, const struct descriptor *pack),
         execute(handle, plan, pack))
