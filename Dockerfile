FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=development
RUN make build VERSION=$VERSION \
 && cmd/libretto/packaging/licences.sh /image/licences \
 && cp bin/libretto LICENSE /image/ \
 && install -D -m 644 /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ca-certificates.crt \
 && mkdir -p /writable/data /writable/tmp

FROM scratch
COPY --from=build /image/ /
COPY --from=build --chown=65532:65532 /writable/ /
USER 65532:65532
ENV LIBRETTO_LISTEN=:8080 LIBRETTO_DATA=/data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/libretto"]
CMD ["serve"]
