"""A real one-node Ray cluster that keeps to loopback. It prints its address, and lives until its input closes."""

import os
import sys
from unittest import mock

LOOPBACK_ONLY = {
    # With clusters off Ray takes 127.0.0.1 for its address, and does not find one by connecting to a public host.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
}

if __name__ == "__main__":
    os.environ.update(LOOPBACK_ONLY)
    import ray

    # Even with the dashboard and usage statistics off, this process would ask cloud metadata hosts where it runs.
    with mock.patch("ray._private.node.Node.start_api_server"):
        context = ray.init(
            "local",
            num_cpus=2,
            num_gpus=1,  # Only declared. It also keeps Ray from looking for other accelerators.
            include_dashboard=False,
            object_store_memory=80_000_000,
            log_to_driver=False,
            _node_ip_address="127.0.0.1",
            _temp_dir=sys.argv[1],
        )
    print(context.address_info["gcs_address"], flush=True)
    sys.stdin.read()
    ray.shutdown()
