#include "tools/doctor/diagnosis.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tools/doctor/failures.h"
#include "tools/doctor/hosts.h"

namespace herald::doctor {
namespace {

// A finding, and the few words for its row.
struct Verdict {
  Finding finding;
  std::string detail;
};

// "broker 1" or "brokers 1, 2".
std::string broker_list(const std::set<int>& ids) {
  if (ids.contains(another_broker)) return "another broker";
  return fmt::format("broker{} {}", ids.size() == 1 ? "" : "s", fmt::join(ids, ", "));
}

bool is_confirmed(const Probe& probe) { return probe.id && probe.answered_as == std::set{*probe.id}; }

// The brokers that a client cannot tell from this one. With TLS, a router may tell names apart by SNI.
std::set<int> sharing_address(const Probe& probe, const Examination& examination) {
  const bool names_count = examination.protocol.ends_with("SSL");
  std::set<int> ids;
  for (const Probe& other : examination.brokers) {
    const bool same_ips = !names_count && !probe.ips.empty() && other.ips == probe.ips;
    if (other.address.port == probe.address.port && (same_ips || other.address.host == probe.address.host)) {
      ids.insert(*other.id);
    }
  }
  return ids;
}

std::optional<Verdict> judge_bootstrap(const Probe& probe, const Probe* entry) {
  if (probe.failure) return Verdict{explain_failure(probe, entry), probe.detail};
  if (probe.cluster_id == entry->cluster_id) return std::nullopt;
  return Verdict{{"mixed-bootstrap",
                  fmt::format("The bootstrap addresses lead to different clusters: {} to {}, and {} to {}.",
                              kafka::to_string(entry->address), entry->cluster_id,
                              kafka::to_string(probe.address), probe.cluster_id),
                  "List the addresses of one cluster only."},
                 "cluster " + probe.cluster_id};
}

std::optional<Verdict> judge_broker(const Probe& probe, const Probe& entry, const Examination& examination) {
  const std::string subject = subject_of(probe);
  const bool other_cluster = !probe.failure && probe.cluster_id != entry.cluster_id;
  const bool other_broker = !probe.answered_as.empty() && !is_confirmed(probe);
  const std::string detail = probe.failure   ? probe.detail
                             : other_cluster ? "cluster " + probe.cluster_id + " answers"
                             : other_broker  ? "answered by " + broker_list(probe.answered_as)
                                             : "another broker has the same address";
  const auto verdict = [&](const char* code, std::string cause, std::string fix) {
    return Verdict{{code, std::move(cause), std::move(fix)}, detail};
  };
  const std::set<int> sharing = sharing_address(probe, examination);
  const bool works = !probe.failure && !other_cluster && !other_broker && sharing.size() == 1;

  if (!works && is_loopback(probe.ips) && !is_loopback(entry.ips)) {
    return verdict(
        "localhost-advertised", subject + ", which to a client on another machine is that machine itself.",
        fmt::format("In advertised.listeners, replace {} with a host that leads clients to this broker.",
                    probe.address.host));
  }
  if (!works && is_wildcard(probe.address.host)) {
    return verdict("unroutable", subject + ", an address to listen on, which nobody can dial.",
                   "Set advertised.listeners to a host that leads clients to this broker.");
  }
  if (probe.failure) return Verdict{explain_failure(probe, &entry), detail};
  if (other_cluster) {
    return verdict("wrong-cluster",
                   fmt::format("{}, which leads to another cluster: {} instead of {}.", subject,
                               probe.cluster_id, entry.cluster_id),
                   "Correct advertised.listeners, or the DNS record or forwarded port behind that address.");
  }
  if (sharing.size() > 1 || probe.answered_as.size() > 1) {
    return verdict(
        "shared-address",
        fmt::format("{}, which stands for {}, as a load balancer does. Requests meant for one broker "
                    "reach another.",
                    subject, broker_list(sharing.size() > 1 ? sharing : probe.answered_as)),
        "Give each broker a host or port of its own, and advertise that. Use the balancer only as the "
        "bootstrap address.");
  }
  if (other_broker) {
    return verdict(
        "wrong-broker", fmt::format("{}, which leads to {}.", subject, broker_list(probe.answered_as)),
        "Correct advertised.listeners, or the DNS record, selector or forwarded port behind that address.");
  }
  return std::nullopt;
}

// Brokers with the same kind of trouble share a finding, worded for the first of them.
void add(std::vector<Finding>& findings, const Finding& finding, std::optional<int> id) {
  auto same = std::ranges::find(findings, finding.code, &Finding::code);
  if (same == findings.end()) same = findings.insert(same, finding);
  if (id) same->brokers.push_back(*id);
}

void warn_about_broker(const Probe& probe, const Probe& entry, std::vector<Finding>& warnings) {
  if (probe.answered_as.empty()) {
    add(warnings,
        {"identity-unknown",
         fmt::format(
             "{}, which leads to the right cluster, but to which broker could not be established ({}).",
             subject_of(probe), probe.identity_unknown),
         "To check that too, run as a user with DescribeConfigs on the cluster."},
        probe.id);
  }
  if (is_loopback(probe.ips) && !is_loopback(entry.ips)) {
    add(warnings,
        {"localhost-only", subject_of(probe) + ", which works from this machine and from no other.",
         "If there are clients elsewhere, advertise a host that they can reach."},
        probe.id);
  }
  if (probe.own_address && *probe.own_address != probe.address) {
    add(warnings,
        {"other-listener",
         fmt::format("{}, which leads to another of its listeners, so clients are then sent to {}.",
                     subject_of(probe), kafka::to_string(*probe.own_address)),
         "Have the advertised port lead to the listener that advertises it."},
        probe.id);
  }
}

void judge_unlisted(const Examination& examination, Diagnosis& diagnosis) {
  for (const int id : examination.running_unlisted) {
    diagnosis.rows.push_back({id, "", "missing-listener", "it runs, but is not listed on this listener"});
    add(diagnosis.faults,
        {"missing-listener",
         fmt::format(
             "Broker {} runs but lacks this listener, so clients cannot reach the partitions that it leads.",
             id),
         "Add the listener, under the same name, to its listeners and advertised.listeners, and restart it."},
        id);
  }
  for (const int id : examination.absent) {
    diagnosis.rows.push_back({id, "", "broker-absent", "it holds replicas, but is not listed"});
    add(diagnosis.warnings,
        {"broker-absent",
         fmt::format("Broker {} holds replicas but is not listed, so it was not checked.", id),
         "Start it, or move its replicas."},
        id);
  }
  if (!examination.survey_failure.empty()) {
    diagnosis.warnings.push_back({"topics-unread",
                                  fmt::format("The topics could not be listed ({}), so a broker that lacks "
                                              "this listener may have been missed.",
                                              examination.survey_failure),
                                  "Try again with a longer --timeout."});
  }
}

void judge_brokers(const Examination& examination, const Probe& entry, Diagnosis& diagnosis) {
  for (const Probe& probe : examination.brokers) {
    const auto verdict = judge_broker(probe, entry, examination);
    const char* fine = is_confirmed(probe) ? "identity confirmed" : "identity not established";
    diagnosis.rows.push_back({probe.id, kafka::to_string(probe.address),
                              verdict ? verdict->finding.code : "ok", verdict ? verdict->detail : fine});
    verdict ? add(diagnosis.faults, verdict->finding, probe.id)
            : warn_about_broker(probe, entry, diagnosis.warnings);
  }
  judge_unlisted(examination, diagnosis);
  if (examination.brokers.empty() && examination.running_unlisted.empty()) {
    diagnosis.faults.push_back(
        {"no-brokers", "The metadata lists no broker on this listener.",
         "Add the listener to advertised.listeners, and check that the brokers have joined "
         "the cluster."});
  }
  if (examination.bootstrap.size() == 1 && examination.brokers.size() > 1 && entry.answered_as.size() < 2) {
    diagnosis.warnings.push_back(
        {"single-bootstrap",
         "There is one bootstrap address, and it was not seen to lead to several brokers. If it leads to "
         "only one, "
         "no client can start while that broker is down.",
         "List several brokers in bootstrap.servers, or use a balancer in front of them all."});
  }
}

}  // namespace

Diagnosis diagnose(const Examination& examination) {
  Diagnosis diagnosis;
  const Probe* entry = examination.entry ? &examination.bootstrap.at(*examination.entry) : nullptr;
  std::multimap<Step, Finding, std::greater<>> bootstrap_faults;
  for (const Probe& probe : examination.bootstrap) {
    const auto verdict = judge_bootstrap(probe, entry);
    diagnosis.rows.push_back({std::nullopt, kafka::to_string(probe.address),
                              verdict ? verdict->finding.code : "ok",
                              verdict ? verdict->detail : "cluster " + probe.cluster_id});
    if (verdict) bootstrap_faults.emplace(probe.reached, verdict->finding);
  }
  if (entry) judge_brokers(examination, *entry, diagnosis);
  // A client needs every broker but only one bootstrap address, so brokers come first, then the address that
  // came closest to working.
  for (const auto& [reached, fault] : bootstrap_faults) add(diagnosis.faults, fault, std::nullopt);
  return diagnosis;
}

}  // namespace herald::doctor
