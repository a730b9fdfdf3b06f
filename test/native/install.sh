#!/usr/bin/env bash
# Installs the native peers for tests and benchmarks, on Linux with micromamba and g++. Safe to run again.
# tfjs-node's own install downloads libtensorflow; this builds its binding against conda-forge's instead.
# Afterwards: source test/native/.cache/env.sh
set -euo pipefail
cd "$(dirname "$0")"
cache="$PWD/.cache"
tfjs_node=node_modules/@tensorflow/tfjs-node
binding="$tfjs_node/lib/napi-v8/tfjs_binding.node"
mkdir -p "$cache"

conda_environment() {
  [ -f "$cache/$1/done" ] && return
  rm -rf "${cache:?}/$1"
  micromamba create --yes --quiet --prefix "$cache/$1" --channel conda-forge "$2"
  touch "$cache/$1/done"
}

npm_packages() {
  cmp -s package-lock.json node_modules/.installed-lock && return
  npm ci --ignore-scripts --no-audit --no-fund
  # Without its own copy, tfjs-node finds the repository's TensorFlow.js, so only one is ever live.
  rm -r node_modules/@tensorflow/tfjs{,-core,-layers,-converter,-data,-backend-cpu,-backend-webgl}
  cp package-lock.json node_modules/.installed-lock
}

npm_packages &
npm_job=$!
conda_environment tensorflow 'libtensorflow=2.19.1=cpu*'
conda_environment node 'nodejs=26'
wait "$npm_job"

if [ ! -f "$binding" ]; then
  mkdir -p "$(dirname "$binding")"
  g++ -std=c++17 -O2 -shared -fPIC -w "$tfjs_node"/binding/*.cc -o "$binding.partial" \
    -I"$cache/tensorflow/include" -I"$cache/node/include/node" \
    -L"$cache/tensorflow/lib" -Wl,-rpath,"$cache/tensorflow/lib" -ltensorflow -ltensorflow_framework
  mv "$binding.partial" "$binding"
fi

# Node has loaded the system's libstdc++ by the time libtensorflow asks for a newer one, so an rpath cannot help.
cat > "$cache/env.sh" <<END
export NODE_PATH="$PWD/node_modules"
export LD_PRELOAD="$cache/tensorflow/lib/libstdc++.so.6"
export TOXSPAN_CURRENT_NODE="$cache/node/bin/node"
END
# Without a driver, Dawn warns each time that auto looks for a GPU.
swiftshader=/usr/lib/chromium/vk_swiftshader_icd.json
[ -d /dev/dri ] || echo "[ ! -f $swiftshader ] || export VK_ICD_FILENAMES=$swiftshader" >> "$cache/env.sh"
echo "Installed. Run: source $cache/env.sh"
