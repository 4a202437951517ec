#!/usr/bin/env bash
# Trains the networks that ship with Sentree. Needs the hf extra, and takes about ten minutes.
#
#     bash recipes/bundle.sh TREEBANK_FOLDER [rntn treelstm lstm parser]
set -euo pipefail
data=$1
shift
here=$(dirname "$0")
negations=$(mktemp)
trap 'rm -f "$negations"' EXIT
python "$here/negations.py" "$data" >"$negations"

roberta=(--vectors hf:FacebookAI/roberta-base)
tables=("${roberta[@]}" --vectors hf:sentence-transformers/all-mpnet-base-v2 --vectors hf:openai-community/gpt2)
alike=(--device cpu --threads 1)

model() {
    sentree train "$data" --out "$here/../resources/models/$1.safetensors" --arch "$@" \
        --extra "$negations" --spelling --compact "${alike[@]}"
}

for name in ${@:-rntn treelstm lstm parser}; do
    case $name in
    rntn) model rntn ;;
    treelstm) model treelstm "${tables[@]}" ;;
    lstm) model lstm "${tables[@]}" --dim 64 --embed 64 --epochs 14 --dropout 0.3 --word-rate 0.6 ;;
    parser) sentree train-parser "$data" --out "$here/../resources/parser.safetensors" "${roberta[@]}" "${alike[@]}" ;;
    esac
done
