# shellcheck shell=bash disable=SC2034 # read by the other files
# Where the lab keeps its state, and its addresses. tests/e2e/harness/lab.py names those that tests use.

dir=/var/tmp/herald-lab
nodes=(1 2 3)

# One link joins all hosts. Node N is 1N on it, and has the spare address 2N.
link4=10.77.0. link6=fd77::
api=${link4}1 # the control plane and DNS
gateway_address=${link4}2
outside_host=200

pods4() { echo "10.78.$1.0/24"; }
pods6() { echo "fd78:0:0:$1::/64"; }
pod_cidrs=10.78.0.0/16,fd78::/48
service_cidrs=10.79.0.0/16,fd79::/112
balancer_cidrs=10.80.0.0/24,fd80::/112 # a test assigns these by patching a Service's status

# Nothing reads or writes the user's own Kubernetes or Helm files.
export KUBECONFIG=$dir/admin.conf KUBECACHEDIR=$dir/cache/kubectl
unset "${!HELM_@}" KUBERNETES_SERVICE_HOST
export HELM_CACHE_HOME=$dir/cache/helm HELM_CONFIG_HOME=$dir/cache/helm HELM_DATA_HOME=$dir/cache/helm
