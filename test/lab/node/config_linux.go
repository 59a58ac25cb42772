package node

// Each of these is given the Node's name, its folder, the CNI plugins' folder and the Pods' subnet.
var configs = map[string]string{
	"cni/10-pods.conflist": `{"cniVersion": "1.0.0", "name": "%[1]s", "plugins": [
	{"type": "ptp", "ipam": {"type": "host-local", "dataDir": "%[2]s/ipam", "subnet": "%[4]s", "routes": [{"dst": "0.0.0.0/0"}]}}]}`,

	"containerd.toml": `version = 2
root = "%[2]s/containerd"
state = "/run/%[1]s"
# It would make a folder in the host's /opt.
disabled_plugins = ["io.containerd.internal.v1.opt"]
grpc.address = "/run/%[1]s/containerd.sock"

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "` + pauseImage + `"
# It would load a profile into the host's kernel.
disable_apparmor = true
# Root in a container may not lower its score.
restrict_oom_score_adj = true
# Unlike overlayfs, it works on any file system.
containerd.snapshotter = "native"
cni.bin_dir = "%[3]s"
cni.conf_dir = "%[2]s/cni"
`,

	"kubelet.yaml": `apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/%[1]s/containerd.sock
podLogsDir: %[2]s/logs
volumePluginDir: %[2]s/volume-plugins
enableServer: false
healthzPort: 0
resolvConf: ""
# The host's cgroups, swap and free space are not this kubelet's business.
cgroupsPerQOS: false
enforceNodeAllocatable: []
failCgroupV1: false
failSwapOn: false
localStorageCapacityIsolation: false
evictionHard: {memory.available: 1Mi}
imageGCHighThresholdPercent: 100
makeIPTablesUtilChains: false
oomScoreAdj: 0
`,
}
