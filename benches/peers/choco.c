/* CHOCO-SGD on the spam workload of peer.c at batch 1, as plain C loops that the compiler can vectorise.
 *
 *   cc -O3 -march=native -ffast-math -DFEATURES=d choco.c -o choco -lm
 *   ./choco top_k|random_k|qsgd|sign K_OR_LEVELS CONSENSUS_STEP ITERATIONS SPAMBASE_FILE
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { AGENTS = 25, ROWS = 138, WORDS = 48, COLUMNS = 58, D = FEATURES };
typedef void Compressor(int k, const double *restrict difference, double *restrict public);

static double x[AGENTS][ROWS][D], y[AGENTS][ROWS], theta[AGENTS][D], public[AGENTS][D];
static uint64_t seed = 1;
static uint32_t noise[D];
static int order[D];

static int load(const char *path) {
    FILE *file = fopen(path, "r");
    double row[COLUMNS];
    for (int line = 0, kept = 0; file && kept < AGENTS * ROWS; line++) {
        for (int c = 0; c < COLUMNS; c++)
            if (fscanf(file, "%lf,", row + c) != 1) return 0;
        if (line % 4 == 3) continue;
        for (int k = 0; k < D; k++) x[kept % AGENTS][kept / AGENTS][k] = row[k % WORDS];
        y[kept % AGENTS][kept / AGENTS] = row[COLUMNS - 1];
        kept++;
    }
    return file != NULL;
}

static int pick(uint32_t among) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (int)((seed >> 32) * among >> 32);
}

/* The k-th largest of the sizes, by a sorted list of the best so far. */
static double by_insertion(int k, const double *size) {
    double best[k];
    for (int j = 0; j < k; j++) best[j] = 0;
    for (int c = 0; c < D; c++) {
        if (size[c] <= best[k - 1]) continue;
        for (int j = k - 1; j > 0; j--) best[j] = fmax(best[j], fmin(best[j - 1], size[c]));
        best[0] = fmax(best[0], size[c]);
    }
    return best[k - 1];
}

/* The same by quickselect, with a partition that has no branch. */
static double by_selection(int k, double *size) {
    double spare[2][D], *other = spare[0], *free = spare[1];
    for (int n = D;;) {
        double a = size[0], b = size[n / 2], pivot = fmax(fmin(a, b), fmin(fmax(a, b), size[n - 1]));
        int above = 0, below = 0;
        for (int c = 0; c < n; c++) {
            double value = size[c];
            other[above] = free[below] = value;
            above += value > pivot, below += value < pivot;
        }
        double *used = size;
        if (k <= above) size = other, other = used, n = above;
        else if (k > n - below) size = free, free = used, k -= n - below, n = below;
        else return pivot;
    }
}

static void top_k(int k, const double *restrict difference, double *restrict public) {
    double size[D];
    for (int c = 0; c < D; c++) size[c] = fabs(difference[c]);
    double least = 8 * k * k <= D ? by_insertion(k, size) : by_selection(k, size);
    long surplus = -k;
    for (int c = 0; c < D; c++) surplus += fabs(difference[c]) >= least;
    /* Of equal sizes the first are taken. */
    int end = D;
    for (; least > 0 && surplus > 0; end--) {
        surplus -= fabs(difference[end - 1]) == least;
        if (fabs(difference[end - 1]) > least) public[end - 1] += difference[end - 1];
    }
    for (int c = 0; c < end; c++) public[c] += fabs(difference[c]) >= least ? difference[c] : 0;
}

/* The first k swaps of a shuffle. */
static void random_k(int k, const double *restrict difference, double *restrict public) {
    for (int j = 0; j < k; j++) {
        int at = j + pick(D - j), c = order[at];
        order[at] = order[j], order[j] = c;
        public[c] += difference[c];
    }
}

/* Each coordinate has a small generator of its own, so that the draws vectorise. */
static void qsgd(int levels, const double *restrict difference, double *restrict public) {
    double norm = 0, ratio = sqrt(D) / levels;
    for (int c = 0; c < D; c++) norm += difference[c] * difference[c];
    if ((norm = sqrt(norm)) == 0) return;
    double per_unit = levels / norm, level = norm / (levels * (1 + fmin(ratio, ratio * ratio)));
    for (int c = 0; c < D; c++) {
        noise[c] = noise[c] * 1664525u + 1013904223u;
        double rounded = floor(fabs(difference[c]) * per_unit + (int32_t)(noise[c] >> 1) * 0x1p-31);
        public[c] += copysign(rounded * level, difference[c]);
    }
}

static void sign(int unused, const double *restrict difference, double *restrict public) {
    double size = 0;
    for (int c = 0; c < D; c++) size += fabs(difference[c]) / D;
    for (int c = 0; c < D; c++) public[c] += difference[c] < 0 ? -size : size;
}

int main(int argc, char **argv) {
    const char *names[] = {"top_k", "random_k", "qsgd", "sign"};
    Compressor *all[] = {top_k, random_k, qsgd, sign}, *send = NULL;
    for (int q = 0; argc == 6 && q < 4; q++)
        if (!strcmp(argv[1], names[q])) send = all[q];
    if (!send || !load(argv[5]))
        return fputs("usage: choco COMPRESSOR K_OR_LEVELS CONSENSUS_STEP ITERATIONS SPAMBASE_FILE\n", stderr), 2;
    int k = atoi(argv[2]), iterations = atoi(argv[4]);
    double eta = atof(argv[3]);
    for (int c = 0; c < D; c++) order[c] = c, noise[c] = pick(UINT32_MAX);
    clock_t began = clock();
    for (int t = 1; t <= iterations; t++) {
        double step = 2000 / (2e4 + t), difference[D];
        for (int i = 0; i < AGENTS; i++) {
            int j = pick(ROWS);
            double eps = 0.04 + 0.005 * i, score = 0;
            for (int c = 0; c < D; c++) score += (x[i][j][c] + eps * theta[i][c]) * theta[i][c];
            double residual = 1 / (1 + exp(-score)) - y[i][j];
            for (int c = 0; c < D; c++) {
                theta[i][c] -= step * (residual * x[i][j][c] + (1e-4 + eps * residual) * theta[i][c]);
                difference[c] = theta[i][c] - public[i][c];
            }
            send(k, difference, public[i]);
        }
        for (int i = 0; i < AGENTS; i++) {
            const double *left = public[(i + AGENTS - 1) % AGENTS], *right = public[(i + 1) % AGENTS];
            for (int c = 0; c < D; c++) theta[i][c] += eta / 3 * (left[c] + right[c] - 2 * public[i][c]);
        }
    }
    double seconds = (double)(clock() - began) / CLOCKS_PER_SEC, norm = 0;
    for (int c = 0; c < D; c++) {
        double sum = 0;
        for (int i = 0; i < AGENTS; i++) sum += theta[i][c];
        norm += pow(sum / AGENTS, 2);
    }
    printf("{\"agent_steps_per_second\": %.0f, \"norm_of_average\": %.3f}\n", (double)AGENTS * iterations / seconds, sqrt(norm));
}
