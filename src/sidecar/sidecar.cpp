#include "sidecar/sidecar.h"

#include <spdlog/spdlog.h>

#include <thread>

#include "base/endpoint.h"
#include "base/files.h"
#include "base/signals.h"
#include "cluster/objects.h"
#include "kube/cache.h"
#include "kube/work_queue.h"
#include "sidecar/handover.h"
#include "sidecar/monitor.h"

namespace herald::sidecar {
namespace {

// For the operator to give a moved broker its new rack. Without the operator, the old one will do.
constexpr std::chrono::seconds rack_patience{3};

StoredPlan read_stored_plan(const Json& config_map) {
  try {
    return {listeners::read_plan(text_at(config_map, "data", listeners::plan_key)),
            text_at(config_map, "data", listeners::properties_key)};
  } catch (const std::exception& error) {
    return {.damage = std::string("the plan cannot be read: ") + error.what()};
  }
}

// Watches the plan and its Secret, and writes what they render to. Files are never taken back: when the plan
// is gone or the API server is down, Kafka restarts from the last ones.
class Renderer {
 public:
  Renderer(const kube::Client& client, const Options& options)
      : options_(options),
        namespace_(client.default_namespace()),
        name_(listeners::plan_name(options.pod.name)),
        plans_(client, watch<StoredPlan>(kube::resources::config_maps, read_stored_plan)),
        secrets_(client, watch<cluster::Object>(kube::resources::secrets, [](const Json& secret) {
                   return cluster::read_object(cluster::Kind::secret, secret);
                 })) {}

  void run(const std::function<void()>& on_written) {
    changes_.add_after(name_, rack_patience);
    while (changes_.take()) {
      try {
        write_files();
        on_written();
        changes_.forget(name_);
      } catch (const std::exception& error) {
        spdlog::error("{}", error.what());
        changes_.retry(name_);
      }
      changes_.done(name_);
    }
  }

 private:
  template <typename T>
  typename kube::Cache<T>::Options watch(const kube::Resource& resource, T (*slim)(const Json&)) {
    return {.resource = resource,
            .query = {.namespace_name = namespace_, .fields = "metadata.name=" + name_},
            .slim = slim,
            .on_change = [this](const T*, const T*) { changes_.add(name_); },
            .on_state = [this] { changes_.add(name_); }};
  }

  void write_files() {
    const auto plan = plans_.get(namespace_, name_);
    const auto secret = secrets_.get(namespace_, name_);
    const bool patient = std::chrono::steady_clock::now() < started_ + rack_patience;
    Rendering rendering =
        render(plan.get(), secret ? &secret->as<cluster::Secret>()->data : nullptr, options_.pod, patient);
    const bool orphaned = plans_.synced() && !plan;
    rendering.files.push_back({"orphaned", orphaned ? std::optional("") : std::nullopt});
    for (const File& file : rendering.files) write(file);

    if (const auto error = plans_.error(); error && !plan) rendering.waiting = error->what();
    if (plans_.synced() != secrets_.synced() && !plans_.error() && !secrets_.error()) return;
    if (std::exchange(waiting_, rendering.waiting) != rendering.waiting && !waiting_.empty())
      spdlog::info("waiting: {}", waiting_);
  }

  void write(const File& file) {
    const auto path = options_.directory / file.name;
    if (!file.content) {
      std::filesystem::remove(path);
    } else if (!std::filesystem::exists(path) || read_file(path) != *file.content) {
      write_file_atomically(path, *file.content);
      if (file.name == properties_file) spdlog::info("wrote {}", file.name);
    }
  }

  const Options& options_;
  const std::string namespace_;
  const std::string name_;
  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::string waiting_;
  kube::WorkQueue changes_;
  kube::Cache<StoredPlan> plans_;
  kube::Cache<cluster::Object> secrets_;
};

}  // namespace

void run(const Options& options) {
  kube::conserve_memory();
  hold_end_signals();
  const kube::Client client(kube::load_config(options.kube));
  Renderer renderer(client, options);
  Monitor monitor(client.with_timeout(std::chrono::seconds(5)), options.directory, options.pod,
                  options.merge);
  // Before the probe answers, as Kafka's container starts then.
  if (options.merge) start_handover(options.directory);
  const HttpEndpoint endpoint(
      {.port = options.port},
      {{"/healthz", [] { return HttpReply{}; }},
       {"/readyz", [&monitor] { return HttpReply{.status = monitor.ready() ? 200 : 503}; }}});
  kube::WorkQueue polls;
  polls.add("");
  std::thread([&] { renderer.run([&polls] { polls.add(""); }); }).detach();
  std::thread([&] {
    while (const auto key = polls.take()) {
      polls.add_after(*key, monitor.poll());
      polls.done(*key);
    }
  }).detach();
  await_end_signal();
  // Files are replaced atomically, so there is nothing to finish, and the pod is gone sooner.
  std::_Exit(0);
}

}  // namespace herald::sidecar
