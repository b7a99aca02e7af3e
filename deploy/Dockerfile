# From the repository's root: docker build --file deploy/Dockerfile --tag herald .

# The stage or image that holds the final files in /image. The lab supplies one made from a local build.
ARG BASE=build

FROM docker.io/library/debian:12 AS build
COPY deploy/build-packages.txt /
RUN apt-get update && xargs apt-get install -y --no-install-recommends </build-packages.txt
COPY . /source
RUN cmake -S /source -B /build -G Ninja -DCMAKE_CXX_COMPILER=clang++-19 -DHERALD_TESTS=OFF \
      -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG" \
 && cmake --build /build --target herald \
 && /source/deploy/collect /build/herald /image

FROM ${BASE} AS files

FROM scratch
COPY --from=files /image /
ENV PATH=/
USER 65532:65532
ENTRYPOINT ["/herald"]
