# vkcuda and Mesa's Vulkan drivers, and nothing else. Run `scripts/package deb` first; docs/install.md has the rest.
ARG BASE=docker.io/library/debian:13-slim
FROM $BASE

COPY dist/vkcuda_*.deb /tmp/
# No other CUDA driver is here, so ours goes on the loader's path and programs need no `vkcuda run`.
RUN apt-get update \
 && apt-get install -y --no-install-recommends mesa-vulkan-drivers /tmp/vkcuda_*.deb \
 && rm -rf /var/lib/apt/lists/* /tmp/vkcuda_*.deb \
 && echo /usr/lib/vkcuda >/etc/ld.so.conf.d/vkcuda.conf \
 && ldconfig \
 && useradd --uid 1000 vkcuda \
 && install -d -m 1777 /cache

# The caches of vkcuda and Mesa. Any user may write there, and the root can stay read-only.
ENV XDG_CACHE_HOME=/cache
VOLUME /cache
USER 1000
WORKDIR /tmp
CMD ["vkcuda", "doctor"]
