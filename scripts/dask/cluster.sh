#!/bin/sh
# Starts a Dask cluster under `mrw submit exec --together`, and runs the Python script that is named.
set -e
# Dask runs whatever code a client sends, so it must admit only those that have the job's certificate.
[ -f dask.pem ] || { echo "cluster.sh: ship a certificate with its key as dask.pem, with --files" >&2; exit 1; }
export DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION=True DASK_DISTRIBUTED__COMM__TLS__CA_FILE=dask.pem
for role in SCHEDULER WORKER CLIENT; do
  export "DASK_DISTRIBUTED__COMM__TLS__${role}__CERT=dask.pem"
done

# Dask serves HTTP even without a dashboard, and asks for no certificate there.
scheduler=tls://${MRW_PEERS%%,*} http=127.0.0.1:0
if [ "$MRW_RANK" = 0 ]; then
  dask scheduler --protocol tls --host "$MRW_HOST" --port "$MRW_PORT" --dashboard-address $http --no-dashboard &
  python "$1" "$scheduler"
  wait $!
else
  exec dask worker "$scheduler" --protocol tls --host "$MRW_HOST" --worker-port "$MRW_PORT" --dashboard-address $http --no-dashboard --no-nanny --nthreads 1
fi
