// Gives the driver a sequence's steps, one by one or as a graph.
//
// A graph is captured from a stream of its own, so it is a chain, and a library's call becomes
// whatever the library would have launched. To change a node affects only later launches of it.
#include "runtime/devices/nvidia_graphs.h"

#include "runtime/devices/nvidia.h"
#include "runtime/explanations/fail.h"

#include <stdlib.h>

typedef struct AccordGraph {
  void *definition, *executable;
  void *nodes[ACCORD_MOST_STEPS]; // of the kernels, in the definition
} AccordGraph;

// ---- Steps ----

static AccordCudaKernel describe_kernel(const AccordStep *step) {
  const AccordGeometry *geometry = &step->geometry;
  return (AccordCudaKernel){
      .function = step->kernel,
      .grid = {geometry->gangs[0], geometry->gangs[1], geometry->gangs[2]},
      .block = {geometry->lanes, geometry->workers / step->layers, step->layers},
      .shared_bytes = step->shared_bytes,
      .parameters = (void **)&step->record};
}

static int launch_kernel(const AccordStep *step, void *stream) {
  AccordCudaKernel kernel = describe_kernel(step);
  return accord_driver.cuLaunchKernel(
      kernel.function, kernel.grid[0], kernel.grid[1], kernel.grid[2], kernel.block[0],
      kernel.block[1], kernel.block[2], kernel.shared_bytes, stream, kernel.parameters, NULL);
}

static void fail_to_launch(AccordDevice *device, const AccordStep *step, int result) {
  const AccordGeometry *geometry = &step->geometry;
  AccordText text = {0};
  accord_text_add(
      &text, "while launching the %s construct at %s:%u with %ux%ux%u gangs of %ux%u lanes",
      accord_site_name(step->site), step->site->file, step->site->line, geometry->gangs[0],
      geometry->gangs[1], geometry->gangs[2], geometry->workers, geometry->lanes);
  accord_driver_fail(device, result, "cuLaunchKernel", accord_text_string(&text));
  accord_text_free(&text);
}

bool accord_nvidia_send(AccordDevice *device, const AccordStep *step, void *stream) {
  if (step->call)
    return step->call(step->record, stream);
  int result = launch_kernel(step, stream);
  if (result != ACCORD_CUDA_SUCCESS)
    fail_to_launch(device, step, result);
  return true;
}

// ---- Graphs ----

// What the stream's next work would follow is the node that has just been made.
static bool capture_step(const AccordStep *step, void *stream, void **node) {
  if (step->call)
    return step->call(step->record, stream);
  int status;
  void *const *nodes;
  size_t count = 0;
  if (launch_kernel(step, stream) ||
      accord_driver.cuStreamGetCaptureInfo(stream, &status, NULL, NULL, &nodes, &count) ||
      count != 1)
    return false;
  *node = nodes[0];
  return true;
}

// The relaxed mode leaves the program's other threads, and the library, free to use the driver.
static bool capture(const AccordSequence *sequence, AccordGraph *graph, void *stream) {
  if (accord_driver.cuStreamBeginCapture(stream, ACCORD_CU_STREAM_CAPTURE_MODE_RELAXED))
    return false;
  bool is_whole = true;
  for (int i = 0; i < sequence->count && is_whole; i++)
    is_whole = capture_step(&sequence->steps[i], stream, &graph->nodes[i]);
  return !accord_driver.cuStreamEndCapture(stream, &graph->definition) && is_whole;
}

// A failure that is not the graph's own comes back from the next call that is checked.
void accord_graph_build(AccordDevice *device, AccordSequence *sequence, void *spare_stream) {
  AccordGraph *graph = sequence->graph = accord_host_allocate(sizeof *graph);
  if (!capture(sequence, graph, spare_stream) ||
      accord_driver.cuGraphInstantiateWithFlags(&graph->executable, graph->definition, 0))
    accord_graph_drop(device, sequence);
}

static bool update_node(const AccordSequence *sequence, int number) {
  AccordCudaKernel kernel = describe_kernel(&sequence->steps[number]);
  const AccordGraph *graph = sequence->graph;
  return !accord_driver.cuGraphExecKernelNodeSetParams(graph->executable, graph->nodes[number],
                                                       &kernel);
}

bool accord_graph_replay(AccordDevice *device, AccordSequence *kept, const AccordSequence *latest) {
  for (int i = 0; i < kept->count; i++)
    if (kept->steps[i].kernel && accord_sequence_update(kept, i, &latest->steps[i]) &&
        !update_node(kept, i)) {
      accord_graph_drop(device, kept);
      return false;
    }
  ACCORD_CUDA(device, cuGraphLaunch, kept->graph->executable, kept->stream);
  return true;
}

void accord_graph_drop(AccordDevice *device, AccordSequence *sequence) {
  AccordGraph *graph = sequence->graph;
  if (!graph)
    return;
  if (graph->executable)
    ACCORD_CUDA_UNLESS_ENDED(device, cuGraphExecDestroy, graph->executable);
  if (graph->definition)
    ACCORD_CUDA_UNLESS_ENDED(device, cuGraphDestroy, graph->definition);
  free(graph);
  sequence->graph = NULL;
}
