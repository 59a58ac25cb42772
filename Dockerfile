# `make image` builds the same image with no daemon. hack/image has a test that keeps the two alike.

# Go cross-compiles, so no stage runs under emulation.
FROM --platform=$BUILDPLATFORM docker.io/library/golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .

ARG TARGETOS
ARG TARGETARCH
ARG VERSION
# /controller is volsync-addon-controller's entrypoint, which a Deployment may name.
RUN --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
      -ldflags "-s -w -X github.com/berth-addon/berth/pkg/cli.version=$VERSION" -o /out/berth ./cmd/berth \
    && ln -s berth /out/controller

# This base has CA roots and /tmp, and exists for amd64, arm64, ppc64le and s390x.
FROM gcr.io/distroless/static-debian13:nonroot
ARG VERSION
LABEL org.opencontainers.image.title="Berth" \
      org.opencontainers.image.source="https://github.com/berth-addon/berth" \
      org.opencontainers.image.licenses="Apache-2.0" \
      org.opencontainers.image.version="$VERSION"
COPY --from=build /out/ /
COPY LICENSE /licenses/
WORKDIR /
# The kubelet can enforce runAsNonRoot only for a numeric user.
USER 65532:65532
# The cleanup Job gives only arguments.
ENTRYPOINT ["/berth"]
