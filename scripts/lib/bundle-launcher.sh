#!/usr/bin/env bash
# A bundle's bin/spikehelm and bin/mpirun: starts the program of that name on the bundle's own libraries.
set -euo pipefail
self=$(readlink -f "${BASH_SOURCE[0]}")
bundle=${self%/*/*}
program=$bundle/libexec/${self##*/}

# The driver and the sanitizer were installed for the node's C library, so that one is used if it is new enough.
choose_libc() {
  local needed found
  read -r needed <"$bundle/glibc/version"
  found=$(getconf GNU_LIBC_VERSION 2>/dev/null) || found=
  if [[ $found =~ ^glibc\ 2\.([0-9]+) ]] && ((BASH_REMATCH[1] >= ${needed#2.})); then echo node; else echo bundle; fi
}

# The engine starts mpirun, and mpirun the ranks, through this script again. Those keep what they inherit.
if [[ ${SPIKEHELM_BUNDLE-} != "$bundle" ]]; then
  if [[ $bundle == *[:\;,\$]* ]]; then
    echo "spikehelm: $bundle: libraries cannot be loaded from a path with : ; , or \$ in it. Move the bundle" >&2
    exit 2
  fi
  # These describe the node's own MPI, or a job that the bundle's MPI cannot join.
  unset "${!OMPI_@}" "${!OPAL_@}" "${!ORTE_@}" "${!PMI@}" "${!HWLOC_@}" "${!SLURM_@}" PBS_JOBID LSB_JOBID
  SPIKEHELM_LIBC=${SPIKEHELM_LIBC:-$(choose_libc)}
  export SPIKEHELM_BUNDLE=$bundle SPIKEHELM_LIBC PATH=$bundle/bin:$PATH

  export HOME=${HOME:-/} # PMIx crashes with no home and no entry in /etc/passwd, as in some containers
  export OPAL_PREFIX=$bundle/mpi OPAL_LIBDIR=$bundle/mpi OPAL_SYSCONFDIR=$bundle/mpi
  export OPAL_PKGLIBDIR=$bundle/mpi/components OPAL_PKGDATADIR=$bundle/mpi/help
  export PMIX_PREFIX=$bundle/mpi PMIX_LIBDIR=$bundle/mpi PMIX_SYSCONFDIR=$bundle/mpi
  export PMIX_PKGLIBDIR=$bundle/mpi/pmix PMIX_PKGDATADIR=$bundle/mpi/help HWLOC_PLUGINS_PATH=$bundle/mpi/hwloc
  export OMPI_MCA_mca_base_component_path=$OPAL_PKGLIBDIR PMIX_MCA_mca_base_component_path=$PMIX_PKGLIBDIR
  export OMPI_MCA_mca_base_param_files=$bundle/mpi/openmpi-mca-params.conf
  export PMIX_MCA_mca_base_param_files=$bundle/mpi/pmix-mca-params.conf

  # The node's own path stays, behind ours, since it may be what leads to libcuda.
  [[ $SPIKEHELM_LIBC != node ]] || export LD_LIBRARY_PATH=$bundle/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
fi

case $SPIKEHELM_LIBC in
  node) exec "$program" "$@" ;;
  # /proc/self/exe is now the loader. It lies in bin/, so the "spikehelm" that the engine finds beside it is this script.
  bundle) exec "$bundle/bin/ld.so" --library-path "$bundle/glibc:$bundle/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" \
    "$program" "$@" ;;
esac
echo "spikehelm: SPIKEHELM_LIBC: expected node or bundle, not '$SPIKEHELM_LIBC'" >&2
exit 2
