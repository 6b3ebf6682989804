# Source this file to build and run Ascend programs with softacl:  . DIR/set_env.sh
# It works in bash, zsh and dash, from any folder, more than once, and after DIR has moved.

# Prints the path of this file. Plain shells do not say which file they are sourcing, but they hold
# it open: the newest descriptor that names a set_env.sh of ours is this one.
_softacl_script() {
    if [ -n "${BASH_VERSION:-}" ]; then
        eval 'printf "%s\n" "${BASH_SOURCE[0]}"'
    elif [ -n "${ZSH_VERSION:-}" ]; then
        eval 'printf "%s\n" "${(%):-%x}"'
    else
        for _softacl_descriptor in $(command ls "/proc/$1/fd" | sort -rn); do
            _softacl_file=$(readlink "/proc/$1/fd/$_softacl_descriptor") || continue
            if [ "${_softacl_file##*/}" = set_env.sh ] &&
                [ -e "${_softacl_file%/*}/lib64/libsoftacl.so.1" ]; then
                printf '%s\n' "$_softacl_file"
                return
            fi
        done
    fi
}

# Prints the list $2 with the folder $1 in front, and nowhere else.
_softacl_prepend() {
    _softacl_rest=:$2:
    case $_softacl_rest in
    *:"$1":*) _softacl_rest=${_softacl_rest%%:"$1":*}:${_softacl_rest#*:"$1":} ;;
    esac
    _softacl_rest=${_softacl_rest#:}
    _softacl_rest=${_softacl_rest%:}
    printf '%s\n' "$1${_softacl_rest:+:$_softacl_rest}"
}

# In a subshell, $$ is still the parent's number.
read -r _softacl_process _softacl_root </proc/self/stat || _softacl_process=$$
_softacl_root=$(dirname -- "$(readlink -f -- "$(_softacl_script "$_softacl_process")")") || :

if [ -e "$_softacl_root/lib64/libsoftacl.so.1" ]; then
    export ASCEND_HOME_PATH="$_softacl_root"
    export ASCEND_TOOLKIT_HOME="$_softacl_root"
    export ASCEND_CUSTOM_PATH="$_softacl_root"
    export CANN_PATH="$_softacl_root"
    export INSTALL_DIR="$_softacl_root"
    export DDK_PATH="$_softacl_root"
    export NPU_HOST_LIB="$_softacl_root/lib64"
    PATH=$(_softacl_prepend "$_softacl_root/bin" "${PATH:-}")
    CPU_ARCH=${CPU_ARCH:-$(uname -m)}
    THIRDPART_PATH=${THIRDPART_PATH:-$_softacl_root/thirdpart}
    # The vendor's helper library is installed there, and its samples set no run path.
    LD_LIBRARY_PATH=$(_softacl_prepend "$THIRDPART_PATH/lib" "${LD_LIBRARY_PATH:-}")
    LD_LIBRARY_PATH=$(_softacl_prepend "$_softacl_root/lib64" "$LD_LIBRARY_PATH")
    PYTHONPATH=$(_softacl_prepend "$_softacl_root/python/site-packages" "${PYTHONPATH:-}")
    export PYTHONPATH PATH LD_LIBRARY_PATH CPU_ARCH THIRDPART_PATH
else
    echo "softacl: set_env.sh must lie beside lib64/libsoftacl.so.1; nothing was set" >&2
fi

unset -f _softacl_script _softacl_prepend
unset _softacl_process _softacl_root
[ -e "${ASCEND_HOME_PATH:-}/lib64/libsoftacl.so.1" ]
