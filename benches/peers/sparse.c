/* The DSGD-GD of peer.c on sparse rows: two dense passes over θ an agent, and the batch's entries.
 *
 *   cc -O3 -march=native -ffast-math -DFEATURES=d sparse.c -o sparse -lm && ./sparse BATCH ITERATIONS LIBSVM_FILE
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { AGENTS = 25, ROWS = 138, MOST_ENTRIES = 1 << 22, MOST_BATCH = 1024 };

static double value[MOST_ENTRIES], y[AGENTS * ROWS], state[2][AGENTS][FEATURES], norm[AGENTS];
static int column[MOST_ENTRIES], start[AGENTS * ROWS + 1];

/* Every fourth row is left out, and the others are dealt to the agents in turn. */
static int load(const char *path) {
    FILE *file = fopen(path, "r");
    char *text = NULL, *rest;
    size_t capacity = 0;
    for (int line = 0, kept = 0, n = 0; file && kept < AGENTS * ROWS; line++) {
        if (getline(&text, &capacity, file) < 0) return 0;
        if (line % 4 == 3) continue;
        for (y[kept] = strtod(text, &rest); *rest == ' ' && n < MOST_ENTRIES; n++) {
            column[n] = strtol(rest, &rest, 10) - 1;
            value[n] = strtod(rest + 1, &rest);
        }
        start[++kept] = n;
    }
    return file != NULL;
}

static int pick(uint64_t *seed) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (int)((*seed >> 32) * ROWS >> 32);
}

int main(int argc, char **argv) {
    if (argc != 4 || atoi(argv[1]) > MOST_BATCH || !load(argv[3]))
        return fputs("usage: sparse BATCH ITERATIONS LIBSVM_FILE\n", stderr), 2;
    int batch = atoi(argv[1]), iterations = atoi(argv[2]), rows[MOST_BATCH];
    uint64_t seed = 1;
    clock_t began = clock();
    for (int t = 1; t <= iterations; t++) {
        double step = 2000 / (2e4 + t), (*theta)[FEATURES] = state[~t & 1], residual[MOST_BATCH];
        for (int i = 0; i < AGENTS; i++) {
            const double *own = theta[i], *left = theta[(i + AGENTS - 1) % AGENTS], *right = theta[(i + 1) % AGENTS];
            double *restrict next = state[t & 1][i], eps = 0.04 + 0.005 * i, total = 0, squares = 0;
            for (int s = 0; s < batch; s++) {
                int j = rows[s] = pick(&seed) * AGENTS + i;
                double score = eps * norm[i];
                for (int n = start[j]; n < start[j + 1]; n++) score += value[n] * own[column[n]];
                total += residual[s] = (1 / (1 + exp(-score)) - y[j]) / batch;
            }
            double kept = 1.0 / 3 - step * (1e-4 + eps * total);
            for (int k = 0; k < FEATURES; k++) next[k] = (left[k] + right[k]) / 3 + kept * own[k];
            for (int s = 0; s < batch; s++)
                for (int n = start[rows[s]]; n < start[rows[s] + 1]; n++) next[column[n]] -= step * residual[s] * value[n];
            for (int k = 0; k < FEATURES; k++) squares += next[k] * next[k];
            norm[i] = squares;
        }
    }
    double seconds = (double)(clock() - began) / CLOCKS_PER_SEC, squares = 0;
    for (int k = 0; k < FEATURES; k++) {
        double sum = 0;
        for (int i = 0; i < AGENTS; i++) sum += state[iterations & 1][i][k];
        squares += pow(sum / AGENTS, 2);
    }
    printf("{\"agent_steps_per_second\": %.0f, \"norm_of_average\": %.3f}\n", (double)AGENTS * iterations / seconds, sqrt(squares));
}
