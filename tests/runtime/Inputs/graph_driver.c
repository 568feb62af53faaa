// The stand-in driver, with graphs. It counts what it is given, and copies only the parameters of
// harness.h. One stream at a time may be captured.
#define cuLaunchKernel launch_at_once
#include "driver.c" // NOLINT(bugprone-suspicious-include): it is extended
#undef cuLaunchKernel

#include "harness.h"

enum { MOST_NODES = 64 };

typedef struct Node {
  void *function;
  Parameters parameters;
} Node;

typedef struct Graph {
  int count;
  Node nodes[MOST_NODES];
} Graph;

int stand_in_launches, stand_in_graphs, stand_in_updates;
static Graph *captured;

static int set_node(Node *node, void *function, void **parameters) {
  *node = (Node){function, *(Parameters *)parameters[0]};
  return 0;
}

int cuLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                   void *stream, void **parameters, void **extra) {
  if (captured)
    return set_node(&captured->nodes[captured->count++], function, parameters);
  stand_in_launches++;
  return launch_at_once(function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes,
                        stream, parameters, extra);
}

static int make_graph(void **graph, const Graph *model) {
  *graph = memcpy(malloc(sizeof *model), model, sizeof *model);
  stand_in_objects++;
  return 0;
}

static int free_graph(void *graph) {
  free(graph);
  stand_in_objects--;
  return 0;
}

// A node is named by its number, from 1.
static int name_last_node(void *const **nodes, size_t *count) {
  static intptr_t name;
  name = captured->count;
  *nodes = (void *const *)&name;
  *count = 1;
  return 0;
}

static int replay(Graph *graph, const void *stream) {
  for (Node *node = graph->nodes; node < graph->nodes + graph->count; node++)
    run(node->function, &node->parameters, stream);
  return 0;
}

int cuStreamEndCapture(void *stream, void **graph) {
  (void)stream;
  *graph = captured;
  captured = NULL;
  IN_CONTEXT(0);
}

// NOLINTBEGIN(misc-unused-parameters)
// clang-format off
int cuStreamBeginCapture_v2(void *stream, int mode) { IN_CONTEXT(stream ? make_graph((void **)&captured, &(Graph){0}) : UNKNOWN); }
int cuStreamGetCaptureInfo_v2(void *stream, int *status, unsigned long long *identity, void **graph, void *const **nodes, size_t *count) { IN_CONTEXT(name_last_node(nodes, count)); }
int cuGraphInstantiateWithFlags(void **executable, void *graph, unsigned long long flags) { IN_CONTEXT(stand_in_graphs++, make_graph(executable, graph)); }
int cuGraphExecKernelNodeSetParams(void *executable, void *node, const AccordCudaKernel *kernel) { IN_CONTEXT(stand_in_updates++, set_node(&((Graph *)executable)->nodes[(uintptr_t)node - 1], kernel->function, kernel->parameters)); }
int cuGraphLaunch(void *executable, void *stream) { IN_CONTEXT(replay(executable, stream)); }
int cuGraphExecDestroy(void *executable) { IN_CONTEXT(free_graph(executable)); }
int cuGraphDestroy(void *graph) { IN_CONTEXT(free_graph(graph)); }
// clang-format on
// NOLINTEND(misc-unused-parameters)
