#pragma once

#include <CLI/CLI.hpp>

#include "kube/config.h"

namespace herald::cli {

// kubectl's flags, for kube::load_config(). `options` must outlive the parse.
inline void add_kube_options(CLI::App& app, kube::ConfigOptions& options) {
  app.add_option("-n,--namespace", options.namespace_name, "The namespace; by default the context's");
  app.add_option("--context", options.context, "The kubeconfig context; by default the current one");
  app.add_option("--kubeconfig", options.kubeconfig,
                 "The kubeconfig file; by default $KUBECONFIG or ~/.kube/config");
}

}  // namespace herald::cli
