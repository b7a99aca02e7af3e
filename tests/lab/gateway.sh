# shellcheck shell=bash disable=SC2154 # see settings.sh
# Traefik, as the GatewayClass "traefik" and the IngressClass "nginx" (it honours ingress-nginx's ssl-passthrough).

# Exits with 3 if the Gateway API's definitions cannot be had, so that tests can be reported as skipped.
install_gateway_api() {
  local crds=${GATEWAY_API_CRDS:-$HERALD_CACHE/gateway-api-v1.6.1.yaml}
  if [[ -z ${GATEWAY_API_CRDS:-} && ! -e $crds ]]; then
    on_machine curl --fail --silent --show-error --location --remove-on-error --output "$crds" \
      https://github.com/kubernetes-sigs/gateway-api/releases/download/v1.6.1/experimental-install.yaml || {
      echo "cannot download the Gateway API; set GATEWAY_API_CRDS to a folder of its v1.6.1 definitions" >&2
      exit 3
    }
  fi
  ctl kubectl apply --server-side --filename "$crds" >/dev/null
  await ctl kubectl wait --for condition=Established crd --all
}

gateway() {
  local port entry_points=()
  ended traefik || return 0
  install_gateway_api
  ctl kubectl apply --filename - >/dev/null <<END
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: traefik}
spec: {controllerName: traefik.io/gateway-controller}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: nginx}
spec: {controller: k8s.io/ingress-nginx}
END
  # A Gateway may listen on these ports alone.
  for port in 443 8443 {29090..29099}; do
    entry_points+=("--entrypoints.port$port.address=$gateway_address:$port")
  done
  # Otherwise Ingresses take every port, and there keep TLS connections from a TCPRoute.
  entry_points+=(--entrypoints.port443.asdefault)
  spawn traefik traefik "${entry_points[@]}" --log.level=INFO \
    --global.checknewversion=false --global.sendanonymoususage=false --providers.providersthrottleduration=200ms \
    --providers.kubernetesgateway.experimentalchannel --providers.kubernetesgateway.statusaddress.ip="$gateway_address" \
    --providers.kubernetesingressnginx.publishstatusaddress="$gateway_address"
  await ctl kubectl wait --for condition=Accepted gatewayclass/traefik --timeout 0
}
