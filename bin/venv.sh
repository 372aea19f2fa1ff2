# shellcheck shell=bash

# ensure_venv FOLDER REQUIREMENTS
ensure_venv() {
  if ! cmp -s "$2" "$1/requirements.txt"; then
    python3 -m venv "$1"
    "$1/bin/pip" install --quiet --no-compile --disable-pip-version-check --requirement "$2"
    cp "$2" "$1/requirements.txt"
  fi
}
