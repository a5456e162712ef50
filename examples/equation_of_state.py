"""The compressibility Z of hard spheres against their packing, over the published equation of state."""

import matplotlib.pyplot as plt
import numpy as np

import gasbox

packings = np.linspace(0.025, 0.475, 19)
z = [result.summary["compressibility"] for result in gasbox.sweep("fluid", {"box.packing": packings})]
plt.plot(packings, [own["theory"] for own in z], label="Kolafa, Labík and Malijevský")
plt.errorbar(packings, [own["value"] for own in z], [own["error"] for own in z], fmt="o", label="measured")
plt.xlabel("packing φ")
plt.ylabel("Z = PV/NkT")
plt.legend()
plt.savefig("equation_of_state.png")
