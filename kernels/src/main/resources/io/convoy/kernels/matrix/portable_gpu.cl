// The matrix core for any GPU, in OpenCL C 1.2. A work-group stages TILE_K columns of both operands
// in local memory, fetching the next ones into registers while it multiplies. LANES is 4.
//
// ITEM_M, ITEM_N    one work-item's share of the tile, multiples of 4

#include "matrix/product.cl"

#define TILE_K 16
#define ITEMS_ACROSS (TILE_N / ITEM_N)
#define ITEMS_DOWN (TILE_M / ITEM_M)
#define ITEMS (ITEMS_ACROSS * ITEMS_DOWN)

#define VECTORS_PER_ROW (TILE_K / 4)
#define ROWS_PER_FETCH (ITEMS / VECTORS_PER_ROW)
#define INPUT_FETCHES (TILE_M / ROWS_PER_FETCH)
#define WEIGHT_VECTORS (TILE_K * TILE_N / 4)
#define WEIGHT_FETCHES ((WEIGHT_VECTORS + ITEMS - 1) / ITEMS)

#define FOR_ITEM(i, j) \
  UNROLL for (int i = 0; i < ITEM_M; i++) UNROLL \
    for (int j = 0; j < ITEM_N / 4; j++)

__kernel WORK_GROUP(ITEMS) void multiply(PRODUCT_PARAMETERS) {
  // The input is stored transposed; the extra vector spreads that store over the banks.
  __local float4 staged_input[TILE_K][TILE_M / 4 + 1];
  __local float4 staged_weights[WEIGHT_VECTORS];

  const Gather gather = GATHER_FROM_PARAMETERS;
  const Epilogue epilogue = EPILOGUE_FROM_PARAMETERS;
  const int item = get_local_id(0), set = get_group_id(1);
  const int p = get_group_id(0) % panels, first_row = get_group_id(0) / panels * TILE_M;
  const int across = item % ITEMS_ACROSS, down = item / ITEMS_ACROSS;
  const int fetch_row = item / VECTORS_PER_ROW, fetch_column = item % VECTORS_PER_ROW * 4;

  __global const input_t *input = START_OF(input, input_t) + set * depth;
  __global const float4 *panel =
      (__global const float4 *)weights + (long)(set * panels + p) * steps * WEIGHT_VECTORS;
  Window windows[INPUT_FETCHES];
  UNROLL for (int f = 0; f < INPUT_FETCHES; f++) {
    windows[f] = window_of(&gather, min(first_row + fetch_row + f * ROWS_PER_FETCH, rows - 1));
  }
  Cursor cursor = cursor_at(&gather, fetch_column);
  const Cursor stride = cursor_at(&gather, TILE_K);

  float4 sums[ITEM_M][ITEM_N / 4];
  totalv totals[ITEM_M][ITEM_N / 4];
  FOR_ITEM(i, j) {
    sums[i][j] = 0.0f;
    totals[i][j] = 0;
  }

  // Pass s fetches step s and multiplies step s - 1.
  for (int step = 0; step <= steps; step++) {
    float4 next_input[INPUT_FETCHES], next_weights[WEIGHT_FETCHES];
    UNROLL for (int f = 0; f < INPUT_FETCHES; f++) {
      const int pixel = pixel_under(&gather, &windows[f], &cursor);
      next_input[f] = load_input_if(pixel >= 0, input + (long)pixel * input_pitch + cursor.channel);
    }
    advance(&gather, &cursor, &stride);
    UNROLL for (int f = 0; f < WEIGHT_FETCHES; f++) {
      next_weights[f] =
          panel[(long)min(step, steps - 1) * WEIGHT_VECTORS + (item + f * ITEMS) % WEIGHT_VECTORS];
    }

    if (step > 0) {
      UNROLL for (int k = 0; k < TILE_K; k++) {
        float left[ITEM_M];
        UNROLL for (int i = 0; i < ITEM_M / 4; i++) {
          vstore4(staged_input[k][down + i * ITEMS_DOWN], i, left);
        }
        FOR_ITEM(i, j) {
          sums[i][j] += left[i] * staged_weights[k * (TILE_N / 4) + across + j * ITEMS_ACROSS];
        }
      }
    }
    if (PARTIAL_SUMS && step % (PARTIAL_SUM_LENGTH / TILE_K) == 0) {
      FOR_ITEM(i, j) {
        totals[i][j] += to_totalv(sums[i][j]);
        sums[i][j] = 0.0f;
      }
    }

    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int f = 0; f < INPUT_FETCHES; f++) {
      const int row = fetch_row + f * ROWS_PER_FETCH;
      ((__local float *)staged_input[fetch_column])[row] = next_input[f].x;
      ((__local float *)staged_input[fetch_column + 1])[row] = next_input[f].y;
      ((__local float *)staged_input[fetch_column + 2])[row] = next_input[f].z;
      ((__local float *)staged_input[fetch_column + 3])[row] = next_input[f].w;
    }
    UNROLL for (int f = 0; f < WEIGHT_FETCHES; f++) {
      if (item + f * ITEMS < WEIGHT_VECTORS) { staged_weights[item + f * ITEMS] = next_weights[f]; }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  FOR_ITEM(i, j) {
    const int row = first_row + (down + i / 4 * ITEMS_DOWN) * 4 + i % 4;
    const int column = p * TILE_N + (across + j * ITEMS_ACROSS) * 4;
    if (row < rows && column < columns) {
      const int channel = set * columns + column;
      const totalv total = totals[i][j] + to_totalv(sums[i][j]);
      finish(&epilogue, total + bias_at(&epilogue, channel), row, channel);
    }
  }
}
