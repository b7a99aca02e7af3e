#pragma once

#include "cluster/steps/step.h"
#include "operator/dialer.h"

namespace herald::controller {

// Any step but a restart. Throws if Kafka refuses it.
void carry_out(const cluster::Step& step, const Dialer& dialer);

}  // namespace herald::controller
