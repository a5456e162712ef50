"""Fifty helium atoms start at one speed, and collisions spread them into Maxwell's curve."""

import matplotlib.pyplot as plt

import gasbox

result = gasbox.run("helium")
speeds, pressure = result.speeds[0], result.summary["pressure"]
plt.stairs(speeds.counts, speeds.edges, fill=True, alpha=0.5, label="measured")
plt.stairs(speeds.theory if speeds.theory is not None else [], speeds.edges, label="Maxwell")
plt.title(
    f"{pressure['value'] / 1e3:.2f} ± {pressure['error'] / 1e3:.2f} kPa; theory {pressure['theory'] / 1e3:.2f} kPa"
)
plt.xlabel("speed, m/s")
plt.legend()
plt.savefig("helium.png")
