#pragma once

#include <string>
#include <utility>

#include "base/error.h"

namespace herald::kube {

// The API server refused a request, or did not answer.
class ApiError : public Error {
 public:
  ApiError(int code, std::string reason, Problem problem)
      : Error(std::move(problem)), code_(code), reason_(std::move(reason)) {}

  // The HTTP status, or 0 if there was no answer.
  int code() const { return code_; }
  // NotFound, AlreadyExists, Conflict, Invalid, Forbidden, ...
  const std::string& reason() const { return reason_; }
  const std::string& message() const { return problem().cause; }

 private:
  int code_;
  std::string reason_;
};

}  // namespace herald::kube
