package lab

import "net"

// apiAddresses are those of each cluster's Service kubernetes in a lab with RealNodes.
var apiAddresses = map[string]net.IP{"hub": net.IPv4(10, 96, 0, 1), "managed": net.IPv4(10, 97, 0, 1)}

// serviceRange is on loopback, where the API server's calls to Services stay on this machine. A real Pod has a loopback
// of its own and needs other addresses; a network namespace then keeps the calls in.
func (c *Cluster) serviceRange() string {
	if !c.lab.options.RealNodes {
		return "127.77.0.0/16"
	}
	mask := net.CIDRMask(24, 32)
	return (&net.IPNet{IP: apiAddresses[c.name].Mask(mask), Mask: mask}).String()
}
